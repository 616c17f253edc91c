package options

import (
	"errors"
	"strings"
)

const blanks = " \t\n\r\v\f"

// splitWords cuts an option string at blanks. The specification gives no rule
// for quoting, so this follows the shell where applications do, and C elsewhere:
//
//	-I"a b"  -I'a b'  '-Ia b'  -Ia\ b    quotes group, and are dropped
//	-DS=\"a b\"  -DC=' '                 C literals keep theirs
//	-I/home/o'brien  -Ia\b               other apostrophes and backslashes are text
func splitWords(text string) ([]string, error) {
	var words []string
	for {
		if text = strings.TrimLeft(text, blanks); text == "" {
			return words, nil
		}
		word, rest, err := cutWord(text)
		if err != nil {
			return nil, err
		}
		words, text = append(words, word), rest
	}
}

func cutWord(text string) (word, rest string, err error) {
	var w []byte
	var quote byte // the open quote that is dropped
	literal := ""  // what ends the open C literal
	i := 0
	for ; i < len(text); i++ {
		c, after := text[i], text[i+1:]
		switch {
		case c == '\\' && after != "" && literal == "'":
			i++
			w = append(w, c, text[i])
		case c == '\\' && after != "" && strings.IndexByte(`"\ `, after[0]) >= 0 && quote != '\'':
			i++
			w = append(w, text[i])
			if text[i] == '"' && quote == 0 {
				literal = toggleLiteral(literal, `\"`, after[1:])
			}
		case quote != 0 && c == quote:
			quote = 0
		case quote != 0:
			w = append(w, c)
		case literal != "":
			w = append(w, c)
			if literal == string(c) {
				literal = ""
			}
		case c == '"', c == '\'' && (i == 0 || i == 2 && text[0] == '-'):
			quote = c
		case strings.IndexByte(blanks, c) >= 0:
			return string(w), text[i:], nil
		default:
			w = append(w, c)
			if c == '\'' && text[i-1] == '=' {
				literal = toggleLiteral("", "'", after)
			}
		}
	}
	if quote != 0 {
		return "", "", errors.New("the options end inside a quotation")
	}
	return string(w), "", nil
}

// toggleLiteral closes the open literal, or opens one if its end follows.
func toggleLiteral(open, mark, rest string) string {
	if open == "" && strings.Contains(rest, mark) {
		return mark
	}
	return ""
}
