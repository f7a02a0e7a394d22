package console

import (
	"net/http"
)

func showAttention(v *visit) error {
	attention, err := v.Attention(v.r.Context())
	if err != nil {
		return err
	}
	v.followEverywhere()
	return v.render(http.StatusOK, "todo", "To do", attention)
}
