package api

// Page selects part of a list. The zero value is its first 50.
type Page struct {
	// Cursor is the Next of the page before.
	Cursor string `query:"cursor"`
	Limit  int    `query:"limit" minimum:"1" maximum:"200"`
}

// Paging finds the page in a query that embeds one.
func (p *Page) Paging() *Page { return p }

// More ends a page. A page can be short, or empty, and still have a next.
type More struct {
	Next string `json:"next_cursor,omitempty"`
}

// NextCursor is empty on the last page.
func (m More) NextCursor() string { return m.Next }
