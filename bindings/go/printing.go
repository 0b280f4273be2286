package parabiont

import (
	"fmt"
	"reflect"
	"strings"
)

// eachPrintable visits the exported fields of a struct that hold no item text, since a log is beyond a
// withdrawal's reach.
func eachPrintable(value any, visit func(name string, field any)) {
	v := reflect.ValueOf(value)
	for i := 0; i < v.NumField(); i++ {
		if field := v.Type().Field(i); field.IsExported() && field.Tag.Get("log") != "-" {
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
func (v Capsule) Format(out fmt.State, _ rune) { printWithoutText(out, v) }

// Format leaves out item text.
func (v Rendering) Format(out fmt.State, _ rune) { printWithoutText(out, v) }
