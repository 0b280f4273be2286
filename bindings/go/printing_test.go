package parabiont_test

import (
	"fmt"
	"strings"
	"testing"

	"parabiont"
)

const private = "Tuesday"

// holdersOfText has one value of each type that holds item text, with "shown" in a field that holds none.
func holdersOfText() []any {
	item, text := parabiont.Item{ID: "shown", Text: private}, []byte(`"`+private+`"`)
	return []any{
		item,
		&item,
		parabiont.CandidateItem{ID: "shown", Text: private},
		&parabiont.Capsule{BondID: "shown", State: []parabiont.Item{item}},
		parabiont.Packed{BondID: "shown", Envelope: text},
		parabiont.Sealed{BondID: "shown", Parcel: text},
		parabiont.Inspection{Name: "shown", Claimed: text},
		parabiont.PackOptions{BondID: "shown", Updates: text},
		parabiont.ParcelOptions{Priority: "shown", Renews: text, ForkOf: text},
		parabiont.Draft{Name: "shown", Items: []parabiont.DraftItem{{Text: private}}},
		parabiont.LiveContext{Text: private, Lapsed: []parabiont.Lapsed{{Sender: "shown"}}},
		parabiont.Holding{Sender: "shown", Heading: private},
		parabiont.Status{Name: "shown", Held: []parabiont.Holding{{Heading: private}}},
		parabiont.Outgoing{Peer: "shown", Objects: []string{private}},
	}
}

func TestPrintingLeavesOutItemText(t *testing.T) {
	inBytes := strings.Trim(fmt.Sprint([]byte(private)), "[]")
	for _, verb := range []string{"%v", "%+v", "%#v", "%s"} {
		printed := fmt.Sprintf(verb, append(holdersOfText(), parabiont.Rendering{Text: private}))
		if strings.Contains(printed, private) || strings.Contains(printed, inBytes) || strings.Count(printed, "shown") != len(holdersOfText()) {
			t.Errorf("%s printed %s", verb, printed)
		}
	}
}
