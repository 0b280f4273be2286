package parabiont

import (
	"encoding/json"
	"errors"
	"reflect"
	"strings"
	"sync"
	"time"
)

// decode reads a result of the library's, the reverse of encode. It keeps no reference to the bytes.
func decode(encoded []byte, result any) error {
	if err := fill(encoded, reflect.ValueOf(result).Elem()); err != nil {
		message := "the library's result does not fit this package; build both from one release: " + err.Error()
		return &Error{Class: ErrUnknown, Reason: ReasonInternal, Message: message}
	}
	return nil
}

func fill(encoded []byte, v reflect.Value) error {
	if len(encoded) == 0 || string(encoded) == "null" {
		return nil
	}
	switch target := v.Addr().Interface().(type) {
	case *time.Time:
		var unix int64
		err := json.Unmarshal(encoded, &unix)
		*target = time.Unix(unix, 0)
		return err
	case *time.Duration:
		err := json.Unmarshal(encoded, target)
		*target *= time.Second
		return err
	case *[]byte:
		var text string
		err := json.Unmarshal(encoded, &text)
		*target = []byte(text)
		return err
	case *json.RawMessage:
		return target.UnmarshalJSON(encoded)
	case *error:
		failure := new(Error)
		*target = failure
		return fill(encoded, reflect.ValueOf(failure).Elem())
	}

	switch v.Kind() {
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		return fill(encoded, v.Elem())
	case reflect.Slice:
		var list []json.RawMessage
		err := json.Unmarshal(encoded, &list)
		v.Set(reflect.MakeSlice(v.Type(), len(list), len(list)))
		for i := 0; i < len(list) && err == nil; i++ {
			err = fill(list[i], v.Index(i))
		}
		return err
	case reflect.Struct:
		var object map[string]json.RawMessage
		err := json.Unmarshal(encoded, &object)
		for _, field := range layout(v.Type()) {
			if value, present := object[field.key]; err == nil && (present || field.optional) {
				err = fill(value, v.FieldByIndex(field.index))
			} else if err == nil {
				err = errors.New("it has no " + field.key)
			}
		}
		return err
	}
	return json.Unmarshal(encoded, v.Addr().Interface())
}

// A taggedField is a struct field with a json tag, which may lie in an embedded struct.
type taggedField struct {
	key      string
	index    []int
	optional bool
}

var layouts sync.Map

func layout(t reflect.Type) []taggedField {
	if known, ok := layouts.Load(t); ok {
		return known.([]taggedField)
	}
	var tagged []taggedField
	for _, field := range reflect.VisibleFields(t) {
		if key, flag, _ := strings.Cut(field.Tag.Get("json"), ","); key != "" {
			tagged = append(tagged, taggedField{key, field.Index, flag == "omitempty"})
		}
	}
	layouts.Store(t, tagged)
	return tagged
}
