// Package korean says in Korean what the code says in English: its comments, its
// transcripts, and the broker's events.
//
// Comments and transcripts are translated from a catalogue, comments.ko.txt in their
// package's folder. A translated file has the same code on the same lines, so a line
// number means the same in both languages. Whatever has no Korean stays in English.
//
// Files: catalogue.go reads a catalogue; passages.go finds the English in a file;
// translate.go replaces it; check.go finds where a catalogue has fallen behind; event.go,
// sentences.go and causes.go are the events; facts.go reads and fills in {facts}.
package korean
