package live

// Stage is where a lab has come to, for a room that sees only the page.
type Stage struct {
	Step    int      `json:"step"`
	Title   Text     `json:"title"`
	Results []Result `json:"results,omitempty"` // of this step
	// Kind says what Text is: predict, next (a command that has yet to run), command or
	// waiting. With "" there is none.
	Kind   string `json:"kind"`
	Text   Text   `json:"text"`
	Paused bool   `json:"paused"` // the lab waits for Enter
}

// Result is one of a lab's checks.
type Result struct {
	Text   Text `json:"text"`
	Passed bool `json:"passed"`
}
