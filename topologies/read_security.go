package topologies

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/mqesim/mqesim/engine/defs"
	"github.com/mqesim/mqesim/engine/security"
	"github.com/mqesim/mqesim/internal/pattern"
	"github.com/mqesim/mqesim/internal/source"
	"github.com/mqesim/mqesim/internal/tomlfile"
	"github.com/mqesim/mqesim/internal/units"
)

func readGuard(t *tomlfile.Table, q *defs.Queue) {
	tomlfile.Read(t, "cryptor", &q.Cryptor, tomlfile.Word[defs.Cryptor](defs.CryptorWords))
	tomlfile.Read(t, "compressor", &q.Compressor, tomlfile.Word[defs.Compressor](defs.CompressorWords))
	tomlfile.Read(t, "authenticator", &q.Authenticator, tomlfile.Word[defs.Authenticator](defs.AuthenticatorWords))
	t.When("authenticator", q.Authenticator != 0, "a queue with an authenticator, by which names are proved", func() {
		tomlfile.Read(t, "allow", &q.Allow, tomlfile.Then(tomlfile.List(tomlfile.Pattern), func(all []pattern.Pattern) ([]pattern.Pattern, error) {
			return append([]pattern.Pattern{}, all...), nil // an empty list allows none
		}))
	})
	t.When("authenticator", q.Authenticator == defs.ByCertificate, `authenticator = "certificate"`, func() {
		t.When("type", q.Stores() && q.Lifetime == 0, "a queue that stores, and is no model", func() {
			tomlfile.Read(t, "own_certificate", &q.OwnCertificate, tomlfile.Bool)
		})
	})
}

// The limits on certificates.
const (
	minValidity = time.Minute
	maxTries    = 1000
	maxPINs     = 100_000
)

func readCertification(t *tomlfile.Table, q *defs.QMgr) {
	if t.HasTable("certificate_server") {
		q.Server = readServer(t.Table("certificate_server", "the certificate server"))
	} else if serves := false; tomlfile.Read(t, "certificate_server", &serves, tomlfile.Bool) && serves {
		q.Server = new(defs.DefaultCertificateServer)
	}
	t.When("certificate_server", q.Server == nil, "a queue manager that registers, and the certificate server does not", func() {
		tomlfile.Read(t, "pin", &q.PIN, parsePIN)
		tomlfile.Read(t, "renew_before", &q.RenewBefore, func(v *tomlfile.Value) (time.Duration, error) {
			if text, _ := tomlfile.Text(v); strings.EqualFold(text, "never") {
				return -1, nil
			}
			return tomlfile.Interval(v)
		})
	})
	own := 0
	for i := range q.Queues {
		if q.Queues[i].OwnCertificate {
			own++
		}
	}
	if own >= security.MaxCertificates {
		t.Reject("queues", fmt.Errorf("has more than the limit of %d with own_certificate", security.MaxCertificates-1))
	}
}

func readServer(t *tomlfile.Table) *defs.CertificateServer {
	server := defs.DefaultCertificateServer
	defer t.Close()
	tomlfile.Read(t, "validity", &server.Validity, tomlfile.Demand(tomlfile.Duration,
		func(d time.Duration) bool { return d >= minValidity }, "is less than the limit of "+units.FormatDuration(minValidity)))
	tomlfile.Read(t, "tries", &server.Tries, tomlfile.AtMost(tomlfile.Positive(tomlfile.Count), maxTries, "tries"))
	tables := t.Tables("pins", "a PIN")
	if t.Has("pins") {
		server.PINs = []defs.PIN{}
	}
	if len(tables) > maxPINs {
		t.Reject("pins", fmt.Errorf("has more than the limit of %s", units.FormatCount(maxPINs)))
	}
	for _, entry := range tables {
		var pin defs.PIN
		tomlfile.Need(entry, "qmgr", &pin.QMgr, tomlfile.Pattern)
		tomlfile.Need(entry, "pin", &pin.Code, parsePIN)
		entry.Close()
		server.PINs = append(server.PINs, pin)
	}
	return &server
}

func parsePIN(v *tomlfile.Value) (string, error) {
	pin, err := tomlfile.Argument(v)
	if err != nil || pin == "" || len(pin) > pattern.MaxNameLength || strings.ContainsAny(pin[:1], "[{") {
		return "", errors.New("is not text of 1 to 128 bytes")
	}
	return pin, nil
}

// checkCertification wants one server at most, and one at least if any queue manager says how it registers.
func (m *Matcher) checkCertification() {
	var server *fleet
	for i := range m.fleets {
		switch f := &m.fleets[i]; {
		case f.model.Defs.Server == nil:
		case server != nil || f.count > 1:
			m.report.Add(f.namedAt, "there can be only one certificate_server")
		default:
			server = f
		}
	}
	for _, f := range m.fleets {
		if c := f.model.Defs.Certification; server == nil && m.doubts.prefixes == nil && (c.PIN != "" || c.RenewBefore != 0) {
			m.report.Add(f.namedAt, "%s has pin or renew_before, but no queue manager is a certificate_server", source.Quote(string(f.name)))
		}
	}
}
