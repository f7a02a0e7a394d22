package console

import (
	"fmt"
	"net/http"

	"github.com/skillgraph/skillgraph/internal/server/registry"
)

type storagePage struct {
	*registry.Storage
	// Asked is the user whose private skills are to be erased, once that is confirmed.
	Asked string
}

func showStorage(v *visit) error {
	storage, err := v.Storage(v.r.Context())
	if err != nil {
		return err
	}
	return v.render(http.StatusOK, "storage", "Storage", storagePage{Storage: storage, Asked: v.form.Get("user")})
}

func purgeUser(v *visit) error {
	stored, err := v.PurgeUser(v.r.Context(), v.form.Get("user"), true)
	if err != nil {
		return err
	}
	if v.form.Has("stamp") && v.form.Get("stamp") != fmt.Sprint(stored.Skills, stored.Bytes) {
		return errChanged("what they have stored")
	}
	if _, err := v.PurgeUser(v.r.Context(), v.form.Get("user"), false); err != nil {
		return err
	}
	return v.done("/storage")
}
