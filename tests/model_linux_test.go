package tests

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/skillgraph/skillgraph/internal/server/encoder/encodertest"
	"github.com/skillgraph/skillgraph/tests/rig"
)

func (l loner) awaitDoctor(want string) {
	l.Helper()
	rig.Eventually(l, "doctor to say "+want, func() bool { return strings.Contains(l.run("", "doctor").out, want) })
}

func TestOneStepTurnsOnMeaningForYourOwnRegistryAndOneTurnsItOff(t *testing.T) {
	folder := encodertest.Folder(t)
	alone(t, func(l loner) {
		var stalled atomic.Bool
		hub := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if stalled.Load() {
				<-r.Context().Done()
				return
			}
			http.ServeFile(w, r, filepath.Join(folder, path.Base(r.URL.Path)))
		}))
		defer hub.Close()
		l.env = append(l.env, "HF_ENDPOINT="+hub.URL)
		l.must("add", l.url())
		const paraphrase = "bake my ceramic pots and clay mugs"
		assertLacks(t, l.told("before", "UserPromptSubmit", "prompt", paraphrase), "may fit")

		step := l.run("", "serve", "--own", "--embeddings-model", "all-MiniLM-L6-v2")
		assertContains(t, step.err, "50% of 91 MB")
		assertContains(t, step.out, "also matches by meaning")
		l.awaitDoctor("has embedded 7 of 7 skills\n")
		rig.Eventually(t, "the paraphrase to be suggested", func() bool { // a busy machine may answer by words
			return strings.Contains(l.told("after", "UserPromptSubmit", "prompt", paraphrase), "may fit")
		})
		assertLacks(t, l.told("chatter", "UserPromptSubmit", "prompt", "great, carry on with that"), "may fit")

		// A registry whose model is damaged downloads it again, and answers by words meanwhile.
		l.must("serve", "--stop")
		stalled.Store(true)
		l.check(os.Truncate(filepath.Dir(l.ownHome().Database)+"/models/all-MiniLM-L6-v2/model.safetensors", 1000))
		assertContains(t, l.told("damaged", "UserPromptSubmit", "prompt", "fire glazed stoneware"), "may fit")

		assertContains(t, l.must("serve", "--own", "--embeddings-model", "none"), "by words alone")
		assertLacks(t, l.must("doctor"), "embeddings")
	})
}

func TestAModelThatIsMissingLeavesMatchingByWordsAndDoctorSaysSo(t *testing.T) {
	alone(t, func(l loner) {
		hub := httptest.NewServer(http.NotFoundHandler())
		defer hub.Close()
		l.env = append(l.env, "HF_ENDPOINT="+hub.URL)
		l.must("add", l.url())
		for flags, want := range map[string]string{
			"--embeddings-model all-MiniLM-L6-v2": "404 Not Found",
			"--embeddings-model ./gone":           "config.json cannot be read",
			"--embeddings-model nomic":            "neither all-MiniLM-L6-v2 nor a folder",
			"--embeddings-model none --no-usage":  "not --no-usage",
			"":                                    "needs --embeddings-model",
		} {
			assertContains(t, l.run("", strings.Fields("serve --own "+flags)...).err, want)
		}
		assertLacks(t, l.must("doctor"), "embeddings")

		for model, want := range map[string]string{
			"all-MiniLM-L6-v2": "its download failed", "/gone": "config.json cannot be read",
		} {
			l.must("serve", "--stop")
			saved := filepath.Join(filepath.Dir(l.ownHome().Database), "embeddings.json")
			l.check(os.WriteFile(saved, []byte(`{"model":"`+model+`"}`), 0o600))
			l.awaitDoctor(want)
			assertContains(t, l.must("match", "fire glazed stoneware"), "kiln")
		}
	})
}
