package pattern

import (
	"errors"
	"fmt"
	"strings"
	"unicode"
)

// MaxNameLength is the longest name or pattern, in characters.
const MaxNameLength = 128

// CheckName says what keeps text from being a name that may also hold the characters in extra.
func CheckName(text, extra string) error {
	if text == "" {
		return errors.New("lacks a name")
	}
	length := 0
	for _, r := range text {
		if length++; length > MaxNameLength {
			return fmt.Errorf("is longer than the limit of %d characters", MaxNameLength)
		}
		if !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("._%/-", r) && !strings.ContainsRune(extra, r) {
			return fmt.Errorf("has %+q in it; a name has only letters, digits and . _ %% / -", r)
		}
	}
	return nil
}
