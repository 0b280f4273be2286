package parabiont

// A Page is part of a list.
type Page[T any] struct {
	Items []T    `json:"items"`
	Next  string `json:"next"` // What to give as After to go on; empty at the end of the list.
}
