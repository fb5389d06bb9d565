package tool

import (
	"bytes"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"hearthgate/pkg/fault"
)

const (
	// MaxResult is the most characters in a result. Some clients cut longer ones unsaid.
	MaxResult = 30_000
	// Budget is how much of a result its bulk may take, leaving room for totals and notes.
	Budget = MaxResult - 4_000
)

// Cursor is the argument that continues a list. Embed it in an input.
type Cursor struct {
	After string `json:"cursor,omitempty" jsonschema:"From next."`
}

// Page is what every list says of itself. Embed it in an output.
type Page struct {
	Total int    `json:"total"`
	Next  string `json:"next,omitempty"`
	Note  string `json:"note,omitempty"`
}

// Rows is one page of a list, already encoded.
type Rows = json.RawMessage

// Paginate encodes up to limit items, or fewer if they would not fit in a result.
//
// A cursor holds the key of the last item, so that items coming and going
// between pages shift nothing, and its position, in case that item itself went.
func Paginate[T any](items []T, cursor Cursor, limit int, key func(T) string, row func(T) any) (Rows, Page, error) {
	start, err := resume(items, strings.TrimSpace(cursor.After), key)
	if err != nil {
		return nil, Page{}, err
	}
	rows, end := []byte("["), start
	for ; end < min(start+limit, len(items)); end++ {
		encoded, err := encode(row(items[end]))
		if len(encoded) > Budget { // one monstrous row must not block the rest
			encoded, err = encode(map[string]string{"too_large_to_show": key(items[end])})
		}
		if err != nil {
			return nil, Page{}, err
		}
		if end > start {
			if len(rows)+len(encoded) > Budget {
				break
			}
			rows = append(rows, ',')
		}
		rows = append(rows, encoded...)
	}
	page := Page{Total: len(items)}
	if end < len(items) {
		page.Next = strconv.Itoa(end) + ":" + key(items[end-1])
	}
	return append(rows, ']'), page, nil
}

func resume[T any](items []T, cursor string, key func(T) string) (int, error) {
	if cursor == "" {
		return 0, nil
	}
	number, last, found := strings.Cut(cursor, ":")
	position, err := strconv.Atoi(number)
	if !found || err != nil || position < 1 {
		return 0, fault.Invalid("%s is not a cursor.", fault.Quote(cursor)).WithHint("Pass the last page's next as it is, or none to start over.")
	}
	if i := slices.IndexFunc(items, func(item T) bool { return key(item) == last }); i >= 0 {
		return i + 1, nil
	}
	// Other items may have gone with it. In a list sorted by key that does not matter.
	if slices.IsSortedFunc(items, func(a, b T) int { return strings.Compare(key(a), key(b)) }) {
		i, _ := slices.BinarySearchFunc(items, last, func(item T, last string) int { return strings.Compare(key(item), last) })
		return i, nil
	}
	return min(position-1, len(items)), nil
}

// encode is json.Marshal without the escaping of <, > and &, which costs tokens.
func encode(value any) ([]byte, error) {
	var buffer bytes.Buffer
	encoder := json.NewEncoder(&buffer)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return bytes.TrimSuffix(buffer.Bytes(), []byte("\n")), err
}
