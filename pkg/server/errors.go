package server

import (
	"errors"
	"net/http"

	"github.com/labstack/echo/v4"

	"hearthgate/pkg/fault"
	"hearthgate/pkg/store"
)

// refusal is an HTTP error body. Its fields are OAuth's, as those are what clients show their users.
type refusal struct {
	Code        string `json:"error"`
	Description string `json:"error_description"`
}

func refuse(status int, code, description string) error {
	return echo.NewHTTPError(status, refusal{code, description})
}

func (s *Server) writeError(err error, c echo.Context) {
	status, body := http.StatusInternalServerError, refusal{string(fault.Internal), "Hearthgate failed unexpectedly. Its log has the cause."}
	if answer, ok := errors.AsType[*echo.HTTPError](err); !ok {
		s.log.Error("A request failed.", "cause", err)
		if trouble := store.Trouble(err); trouble != "" {
			status, body = http.StatusServiceUnavailable, refusal{string(fault.Unavailable), trouble}
		}
	} else if own, ok := answer.Message.(refusal); ok {
		status, body = answer.Code, own
	} else {
		status, body = answer.Code, refusal{string(fault.NotFound), "Nothing is served here. MCP is at " + MCPPath + ", over streamable HTTP."}
	}
	if !c.Response().Committed {
		_ = c.JSON(status, body) // the client may be gone
	}
}
