package parabiont

import (
	"fmt"
	"reflect"
	"strings"
)

// holdsText names the fields that are never printed, since a log is beyond a withdrawal's reach.
var holdsText = map[string]bool{
	"Claimed": true, "Envelope": true, "ForkOf": true, "Parcel": true, "Renews": true, "State": true,
	"Text": true, "Updates": true,
}

// eachPrintable visits the exported fields of a struct that hold no item text.
func eachPrintable(value any, visit func(name string, field any)) {
	v := reflect.ValueOf(value)
	for i := 0; i < v.NumField(); i++ {
		if field := v.Type().Field(i); field.IsExported() && !holdsText[field.Name] {
			visit(field.Name, v.Field(i).Interface())
		}
	}
}

func printWithoutText(out fmt.State, value any) {
	var shown []string
	eachPrintable(value, func(name string, field any) { shown = append(shown, fmt.Sprintf("%s:%v", name, field)) })
	fmt.Fprintf(out, "{%s ...}", strings.Join(shown, " "))
}

// Format leaves out item text.
func (v CandidateItem) Format(out fmt.State, _ rune) { printWithoutText(out, v) }

// Format leaves out item text.
func (v Capsule) Format(out fmt.State, _ rune) { printWithoutText(out, v) }

// Format leaves out item text.
func (v Inspection) Format(out fmt.State, _ rune) { printWithoutText(out, v) }

// Format leaves out item text.
func (v Item) Format(out fmt.State, _ rune) { printWithoutText(out, v) }

// Format leaves out item text.
func (v PackOptions) Format(out fmt.State, _ rune) { printWithoutText(out, v) }

// Format leaves out item text.
func (v Packed) Format(out fmt.State, _ rune) { printWithoutText(out, v) }

// Format leaves out item text.
func (v ParcelOptions) Format(out fmt.State, _ rune) { printWithoutText(out, v) }

// Format leaves out item text.
func (v Rendering) Format(out fmt.State, _ rune) { printWithoutText(out, v) }

// Format leaves out item text.
func (v Sealed) Format(out fmt.State, _ rune) { printWithoutText(out, v) }
