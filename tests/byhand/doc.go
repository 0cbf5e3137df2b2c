// Package byhand pastes the chapters' "By hand" blocks into shells, as a reader
// does, and checks what each block is said to print.
//
// `make test-by-hand` runs it. The sections that need Java have the build tag
// external, and run with `make test-java`.
package byhand
