package message

import (
	"encoding/binary"

	"github.com/mqesim/mqesim/engine/codec"
)

// Type is the type of a field.
type Type uint8

// The types. The zero Type is that of a field that is not there.
const (
	BoolType Type = iota + 1
	ByteType
	ShortType
	IntType
	LongType
	FloatType
	DoubleType
	TextType
	BytesType
	FieldsType
	ArrayType
	typesEnd
)

// Value is a field's type and value. Two can be compared with ==.
type Value struct {
	Type    Type
	encoded string
}

// Scalar is the Go types of the fields that have a fixed size.
type Scalar interface {
	bool | byte | int16 | int32 | int64 | float32 | float64
}

func typeOf[T Scalar](value T) Type {
	switch any(value).(type) {
	case bool:
		return BoolType
	case byte:
		return ByteType
	case int16:
		return ShortType
	case int32:
		return IntType
	case int64:
		return LongType
	case float32:
		return FloatType
	}
	return DoubleType
}

// Of makes a value of a truth value or a number.
func Of[T Scalar](value T) Value {
	encoded, _ := binary.Append(nil, binary.LittleEndian, value) // every Scalar has a fixed size
	return Value{typeOf(value), string(encoded)}
}

// As returns a value as a T, if that is its type.
func As[T Scalar](v Value) (value T, ok bool) {
	if v.Type != typeOf(value) {
		return value, false
	}
	_, err := binary.Decode([]byte(v.encoded), binary.LittleEndian, &value)
	return value, err == nil
}

// Plain is the string, int64 or bool that a value holds, or else nil.
func (v Value) Plain() any {
	if text, is := v.Text(); is {
		return text
	}
	if number, is := As[int64](v); is {
		return number
	}
	if truth, is := As[bool](v); is {
		return truth
	}
	return nil
}

// Text makes a value of UTF-8 text.
func Text(text string) Value { return Value{TextType, text} }

// Text returns the value as text, if that is its type.
func (v Value) Text() (string, bool) { return v.encoded, v.Type == TextType }

// Bytes makes a value of bytes.
func Bytes(data []byte) Value { return Value{BytesType, string(data)} }

// Bytes returns the value as bytes, if that is its type.
func (v Value) Bytes() ([]byte, bool) { return []byte(v.encoded), v.Type == BytesType }

// Nested makes a value of fields.
func Nested(fields Fields) Value { return Value{FieldsType, string(fields)} }

// Nested returns the value as fields, if that is its type.
func (v Value) Nested() (Fields, bool) { return Fields(v.encoded), v.Type == FieldsType }

// Array makes a value of a list of values.
func Array(items ...Value) Value {
	var encoded []byte
	for _, item := range items {
		encoded = item.append(encoded)
	}
	return Value{ArrayType, string(encoded)}
}

// Array returns the value as a list, if that is its type.
func (v Value) Array() (items []Value, ok bool) {
	ok = v.Type == ArrayType
	for r := codec.NewReader([]byte(v.encoded)); ok && r.More(); {
		var item Value
		item, ok = readValue(&r)
		items = append(items, item)
	}
	return items, ok
}

func (v Value) append(b []byte) []byte { return codec.AppendText(append(b, byte(v.Type)), v.encoded) }

func readValue(r *codec.Reader) (Value, bool) {
	kind, encoded := Type(r.Choice(int(typesEnd))), r.Bytes()
	return Value{kind, string(encoded)}, kind != 0 && encoded != nil
}
