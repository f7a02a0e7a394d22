package console

import (
	"net/http"
	"time"

	"github.com/skillgraph/skillgraph/internal/server/account"
	"github.com/skillgraph/skillgraph/internal/server/gate"
	"github.com/skillgraph/skillgraph/internal/skill"
)

// A terminal logs in by OAuth's device grant, RFC 8628:
// it gets a code, a person approves that, and it collects a token.

func answerDevice(v *visit, status int, answer map[string]any) error {
	v.w.Header().Set("Cache-Control", "no-store")
	gate.WriteJSON(v.w, status, answer)
	return nil
}

func refuseDevice(v *visit, code string, err error) error {
	v.gate.LogCause(v.r, err)
	return answerDevice(v, http.StatusBadRequest, map[string]any{
		"error": code, "error_description": skill.AsError(err).Message,
	})
}

func startDevice(v *visit) error {
	const pollSeconds = 2
	if v.options.Provider == nil {
		return errNoSignOn
	}
	code, secret, err := v.options.Registry.SignOn().StartLogin(v.r.Context(), v.gate.Address(v.r))
	if err != nil {
		return refuseDevice(v, "temporarily_unavailable", err)
	}
	return answerDevice(v, http.StatusOK, map[string]any{
		"device_code": secret, "user_code": code, "verification_uri": v.ownURL() + "/device",
		"expires_in": int(account.LoginLifetime.Seconds()), "interval": pollSeconds,
	})
}

func finishDevice(v *visit) error {
	issued, err := v.options.Registry.SignOn().FinishLogin(v.r.Context(), v.form.Get("device_code"), "terminal")
	switch {
	case skill.Is(err, skill.NotFound):
		return refuseDevice(v, "access_denied",
			skill.Errorf(skill.NotFound, "the code was refused, or has expired; run `skillgraph login` again"))
	case skill.Is(err, skill.Unavailable):
		return refuseDevice(v, "slow_down", err)
	case err != nil:
		return refuseDevice(v, "access_denied", err)
	case issued == nil:
		return answerDevice(v, http.StatusBadRequest, map[string]any{"error": "authorization_pending"})
	default:
		return answerDevice(v, http.StatusOK, map[string]any{
			"access_token": issued.Secret, "token_type": "Bearer",
			"expires_in": int(time.Until(*issued.ExpiresAt).Seconds()),
		})
	}
}

type devicePage struct {
	// Login is nil until a code is entered.
	Login                 *skill.Login
	User, Error, Decision string
}

func showDevice(v *visit) (err error) {
	if v.TokenID == "" {
		return skill.Errorf(skill.Unauthenticated, "sign in first")
	}
	status := http.StatusOK
	page := devicePage{User: v.User}
	if code := v.form.Get("code"); code != "" {
		if page.Login, err = v.Accounts().WaitingLogin(v.r.Context(), code); err != nil {
			status = gate.Status(v.w.Header(), err)
			page.Error = explain(err)
		}
	}
	return v.render(status, "device", "Log in a terminal", page)
}

func decideDevice(v *visit) error {
	approve := v.form.Has("approve")
	page := devicePage{Decision: "The terminal was refused."}
	if err := v.Accounts().DecideLogin(v.r.Context(), v.form.Get("code"), approve); err != nil {
		return err
	}
	if approve {
		page.Decision = "The terminal is logged in as " + v.User + ". You can close this tab."
	}
	return v.render(http.StatusOK, "device", "Log in a terminal", page)
}
