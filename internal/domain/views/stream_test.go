package views_test

import (
	"math/rand/v2"
	"testing"

	"interlock/internal/domain/views"
	"interlock/internal/test/testkit"
)

// The client is cut off after any event, and comes back with only that event's ID.
func TestAClientThatResumesAnywhereEndsWithTheText(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(1, 2))
	texts := []string{"", "é", "é and", "é and more", "e and more", "other"}
	var shown, lastID string
	for range 2000 {
		cursor, err := views.ParseCursor(lastID)
		testkit.Must(t, err)
		target := texts[random.IntN(len(texts))]
		events := cursor.Show(target)
		read := random.IntN(len(events) + 1)
		for _, event := range events[:read] {
			shown, lastID = map[bool]string{true: shown + event.Delta}[event.Type == views.StreamText], event.ID
		}
		if read == len(events) && shown != target {
			t.Fatalf("the client shows %q, and not %q", shown, target)
		}
	}
}

func TestAnIDThatNoStreamGaveIsRefused(t *testing.T) {
	t.Parallel()
	for _, id := range []string{"x", "-1", "1.", "1.2", "1.-2.0", "1.2.3.4", "99999999999999999999"} {
		if _, err := views.ParseCursor(id); err == nil {
			t.Errorf("%q was taken", id)
		}
	}
}
