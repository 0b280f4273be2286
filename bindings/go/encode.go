package parabiont

import (
	"encoding/json"
	"math"
	"reflect"
	"strings"
	"time"
	"unicode/utf8"
)

// fields are options that are too few to need a struct.
type fields = map[string]any

// inline is the key of fields under which stands a struct that holds more of them.
const inline = ""

// encodedOptions are options that have been through encode already.
type encodedOptions []byte

// orNil is for an optional key, which a zero value leaves out.
func orNil[T comparable](value T) any {
	var zero T
	if value == zero {
		return nil
	}
	return value
}

// encode writes options as the library reads them: times in Unix seconds, and signed objects as strings.
// Unlike encoding/json it refuses invalid UTF-8, which would otherwise be signed or looked up as U+FFFD.
func encode(options any) ([]byte, error) {
	if encoded, ok := options.(encodedOptions); ok {
		return encoded, nil
	}
	value, err := plain("options", reflect.ValueOf(options))
	if value == nil || err != nil {
		return nil, err
	}
	return json.Marshal(value)
}

// plain turns a value into what encoding/json writes correctly.
func plain(name string, v reflect.Value) (any, error) {
	switch value := v.Interface().(type) {
	case time.Time:
		return value.Unix(), nil
	case time.Duration:
		if strings.HasSuffix(name, "_ms") {
			return milliseconds(name, value)
		}
		return seconds(name, value)
	case []byte:
		return plain(name, reflect.ValueOf(string(value)))
	}

	var err error
	switch v.Kind() {
	case reflect.Pointer, reflect.Interface:
		if v.IsNil() {
			return nil, nil
		}
		return plain(name, v.Elem())
	case reflect.String:
		if !utf8.ValidString(v.String()) {
			return nil, invalid("%s is not UTF-8", name)
		}
	case reflect.Slice:
		list := make([]any, v.Len())
		for i := 0; i < len(list) && err == nil; i++ {
			list[i], err = plain(name, v.Index(i))
		}
		return list, err
	case reflect.Map:
		object := fields{}
		for entry := v.MapRange(); err == nil && entry.Next(); {
			key := entry.Key().String()
			object[key], err = plain(key, entry.Value())
		}
		more, _ := object[inline].(fields)
		delete(object, inline)
		for key, value := range more {
			object[key] = value
		}
		return object, err
	case reflect.Struct:
		object := fields{}
		for _, field := range layout(v.Type()) {
			if value := v.FieldByIndex(field.index); err == nil && !(field.optional && isUnset(value)) {
				object[field.key], err = plain(field.key, value)
			}
		}
		return object, err
	}
	return v.Interface(), nil
}

// isUnset also knows the zero time when it has been given a location.
func isUnset(v reflect.Value) bool {
	if t, ok := v.Interface().(time.Time); ok {
		return t.IsZero()
	}
	return v.IsZero()
}

// seconds does not round, so that a bare 30, which is 30 ns, is not quietly taken for none.
func seconds(name string, d time.Duration) (uint32, error) {
	if d < 0 || d%time.Second != 0 || d/time.Second > math.MaxUint32 {
		return 0, invalid("%s: expected 0 to %d whole seconds, not %v", name, uint32(math.MaxUint32), d)
	}
	return uint32(d / time.Second), nil
}

func milliseconds(name string, d time.Duration) (int64, error) {
	if d < 0 {
		return 0, invalid("%s: expected no less than 0, not %v", name, d)
	}
	return d.Milliseconds(), nil
}
