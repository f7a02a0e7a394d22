package skill

import (
	"errors"
	"fmt"
)

// Code says what kind of failure an Error is. It reaches clients as extensions.code.
type Code string

// Every code that a client can meet.
const (
	NotFound        Code = "NOT_FOUND"
	Invalid         Code = "INVALID"
	Conflict        Code = "CONFLICT"
	Unauthenticated Code = "UNAUTHENTICATED"
	Forbidden       Code = "FORBIDDEN"
	TooLarge        Code = "TOO_LARGE"
	Unavailable     Code = "UNAVAILABLE"
	Internal        Code = "INTERNAL"
	// Recalled refuses content that was taken back. The message has the reason.
	Recalled Code = "RECALLED"
)

// Error is a failure whose Message is safe to show to the caller. Cause is for the log only.
type Error struct {
	Code    Code
	Message string
	Cause   error
	// Scope is set if the caller's scope is at fault.
	Scope *ScopeProblem
	// Remedy is nil if the message says all.
	Remedy *Remedy
	// Unmerged is set if an edit conflicts with another.
	Unmerged *Unmerged
}

// Errorf returns an Error with a formatted message.
func Errorf(code Code, format string, args ...any) error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

func (e *Error) Error() string {
	if e.Cause != nil {
		return e.Message + ": " + e.Cause.Error()
	}
	return e.Message
}

func (e *Error) Unwrap() error { return e.Cause }

// Extensions is what a client is told beside the message, in GraphQL's shape.
func (e *Error) Extensions() map[string]any {
	extensions := map[string]any{"code": e.Code}
	if e.Scope != nil {
		extensions["scope"] = e.Scope
	}
	if e.Remedy != nil {
		extensions["remedy"] = e.Remedy
	}
	if e.Unmerged != nil {
		extensions["unmerged"] = e.Unmerged
	}
	return extensions
}

// AsError returns the Error in err's chain. Any other failure becomes an
// INTERNAL one, so that a driver's text never reaches a caller.
func AsError(err error) *Error {
	if e, ok := errors.AsType[*Error](err); ok {
		return e
	}
	return &Error{Code: Internal, Message: "internal error; the server's log has the cause", Cause: err}
}

// Is reports whether err is an Error with the given code.
func Is(err error, code Code) bool {
	return err != nil && AsError(err).Code == code
}

// Quote quotes a caller's text for a message, cut short so that an error never echoes a large input.
func Quote(text string) string {
	return fmt.Sprintf("%q", Shorten(text, MaxNameLength))
}
