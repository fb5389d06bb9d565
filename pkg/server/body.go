package server

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"time"

	"github.com/labstack/echo/v4"

	"hearthgate/pkg/fault"
)

const (
	maxBody = 1 << 20
	// maxNesting leaves room for the deepest config, and maxBatch keeps one request from asking for megabytes.
	maxNesting, maxBatch = 512, 50
	// readTimeout is for a whole request.
	readTimeout = 30 * time.Second
)

// boundBody refuses what is too large, too deep or too slow before any of it is decoded.
func boundBody(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		request := c.Request()
		var body []byte
		var err error
		if request.ContentLength <= maxBody {
			body, err = io.ReadAll(io.LimitReader(request.Body, maxBody+1))
		}
		switch depth, batched := shapeOf(body); {
		case request.ContentLength > maxBody || len(body) > maxBody:
			return refuse(http.StatusRequestEntityTooLarge, string(fault.TooLarge), "A request may have up to 1 MiB.")
		case errors.Is(err, os.ErrDeadlineExceeded):
			return refuse(http.StatusRequestTimeout, "too_slow", fmt.Sprintf("The request did not arrive within %s. Nothing was done.", readTimeout))
		case err != nil:
			return refuse(http.StatusBadRequest, string(fault.InvalidArgument), "The request was cut short. Nothing was done.")
		case depth > maxNesting:
			return refuse(http.StatusBadRequest, string(fault.TooLarge), fmt.Sprintf("A request may be nested up to %d deep.", maxNesting))
		case batched > maxBatch:
			return refuse(http.StatusBadRequest, string(fault.TooLarge), fmt.Sprintf("A batch may have up to %d messages.", maxBatch))
		}
		request.Body = io.NopCloser(bytes.NewReader(body))
		return next(c)
	}
}

// shapeOf gives how deep JSON is nested, and how many items it has if it is a list.
func shapeOf(text []byte) (deepest, items int) {
	depth, inString, isList := 0, false, false
	for i := 0; i < len(text); i++ {
		switch b := text[i]; {
		case inString && b == '\\':
			i++
		case b == '"':
			inString = !inString
		case inString:
		case b == '[' || b == '{':
			if depth++; depth == 1 && b == '[' {
				isList, items = true, items+1
			}
			deepest = max(deepest, depth)
		case b == ']' || b == '}':
			depth--
		case b == ',' && depth == 1 && isList:
			items++
		}
	}
	return deepest, items
}
