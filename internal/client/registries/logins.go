// Package registries decides which registry a command talks to, and remembers which one answered.
package registries

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skillgraph/skillgraph/internal/client"
	"github.com/skillgraph/skillgraph/internal/client/safefile"
	"github.com/skillgraph/skillgraph/internal/own"
	"github.com/skillgraph/skillgraph/internal/skillmd"
)

const (
	// DefaultURL is where `serve` listens unless it is told otherwise.
	DefaultURL = "http://" + own.DefaultAddr
	// Local is the address of the person's own registry.
	Local = "local"
	// Default is the address of someone who has chosen none: a server at DefaultURL, or else their own.
	Default = "default"
)

// Login is how to reach one registry.
type Login struct {
	// URL may also be Local or Default.
	URL   string `json:"url,omitempty"`
	Token string `json:"token,omitempty"`
	// CA has the certificates, as PEM, of authorities to trust for this registry beside the machine's.
	CA string `json:"ca,omitempty"`
}

// Logins is the file of a person's logins. The one at its top is their default, and may be the zero value.
type Logins struct {
	Login
	Others []Login `json:"others,omitempty"`
	// Folders has the URL that each folder tree is bound to.
	Folders map[string]string `json:"folders,omitempty"`
}

// ReadLogins returns the zero value if there is no file.
func ReadLogins(path string) (l Logins, _ error) {
	data, err := safefile.Read(path)
	if err == nil && data != nil {
		var text string
		if text, err = skillmd.Decode(data); err == nil {
			err = json.Unmarshal([]byte(text), &l)
		}
	}
	if err != nil {
		return Logins{}, fmt.Errorf("%s cannot be read (%w); mend it, or delete it and run `skillgraph login` again", path, err)
	}
	return l, nil
}

// UpdateLogins changes the file while no other command can.
func UpdateLogins(path string, change func(*Logins)) error {
	dir, err := safefile.Lock(filepath.Dir(path), safefile.Private)
	if err != nil {
		return err
	}
	defer dir.Unlock()
	l, err := ReadLogins(path)
	if err != nil {
		return err
	}
	change(&l)
	if len(l.All()) == 0 && len(l.Folders) == 0 {
		return safefile.Remove(path)
	}
	data, _ := json.MarshalIndent(l, "", "  ") // of plain values
	return dir.Write(filepath.Base(path), append(data, '\n'))
}

// All returns every login, the default first.
func (l *Logins) All() []Login {
	return slices.DeleteFunc(append([]Login{l.Login}, l.Others...), func(one Login) bool { return one.URL == "" })
}

// For returns the login of a URL, which has no token if none was saved.
func (l *Logins) For(url string) Login {
	if at := slices.IndexFunc(l.All(), func(one Login) bool { return one.URL == url }); at >= 0 {
		return l.All()[at]
	}
	return Login{URL: url}
}

// Save keeps a login, and binds a folder tree to it. Without a folder it becomes the default.
func (l *Logins) Save(login Login, folder string) {
	wasDefault := l.URL == login.URL
	l.Forget(login.URL)
	if folder != "" {
		if l.Folders == nil {
			l.Folders = map[string]string{}
		}
		l.Folders[realPath(folder)] = login.URL
	}
	if folder != "" && !wasDefault {
		l.Others = append(l.Others, login)
	} else {
		l.Login, l.Others = login, l.All()
	}
}

// Forget drops a login. Its folders stay bound, so that they do not pass to another registry unasked.
func (l *Logins) Forget(url string) {
	l.Others = slices.DeleteFunc(l.Others, func(one Login) bool { return one.URL == url })
	if l.URL == url {
		l.Login = Login{}
	}
}

// Bound returns the nearest bound folder at or above dir; empty if there is none. The empty dir is the working one.
func (l *Logins) Bound(dir string) string {
	if len(l.Folders) == 0 {
		return ""
	}
	for dir = realPath(dir); l.Folders[dir] == ""; dir = filepath.Dir(dir) {
		if dir == filepath.Dir(dir) {
			return ""
		}
	}
	return dir
}

// realPath follows the links in as much of a path as exists.
func realPath(dir string) string {
	dir, _ = filepath.Abs(dir) // a folder that cannot be found is bound to nothing
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		return resolved
	} else if dir == filepath.Dir(dir) {
		return dir
	}
	return filepath.Join(realPath(filepath.Dir(dir)), filepath.Base(dir))
}

// Choose returns the login for a command in a folder. url and token are what the command was given, and may be empty.
// A saved token goes only to the registry that it was saved for.
func (l *Logins) Choose(dir, url, token string) (Login, error) {
	url, err := Address(cmp.Or(url, l.Folders[l.Bound(dir)], l.URL, Default))
	if err != nil {
		return Login{}, err
	}
	login := l.For(url)
	login.Token = cmp.Or(token, login.Token)
	return login, nil
}

// Address returns a registry's address in one form, however it was typed.
func Address(typed string) (string, error) {
	if word := strings.ToLower(strings.TrimSpace(typed)); word == Local || word == Default {
		return word, nil
	}
	return client.BaseURL(typed)
}
