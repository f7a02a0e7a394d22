package registries

import (
	"crypto/x509"
	"encoding/pem"
	"os"
	"strings"

	"github.com/skillgraph/skillgraph/internal/skill"
	"github.com/skillgraph/skillgraph/internal/skillmd"
)

// ReadAuthority returns the certificates in a file, as PEM. The file may be PEM or DER. Any key in it is left out.
func ReadAuthority(path string) (string, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return "", err
	}
	certificates, _ := x509.ParseCertificates(data) // none, unless it is DER
	text, _ := skillmd.Decode(data)
	for block, rest := pem.Decode([]byte(text)); block != nil; block, rest = pem.Decode(rest) {
		if certificate, err := x509.ParseCertificate(block.Bytes); err == nil {
			certificates = append(certificates, certificate)
		}
	}
	if len(certificates) == 0 {
		return "", skill.Errorf(skill.Invalid, "%s holds no certificate; give a .pem, .crt or .cer file", path)
	}
	var all strings.Builder
	for _, certificate := range certificates {
		all.Write(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate.Raw}))
	}
	return all.String(), nil
}
