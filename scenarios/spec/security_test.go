package spec_test

import (
	"fmt"
	"strings"

	. "github.com/onsi/ginkgo/v2"
)

func server(keys string) files { return alone("certificate_server = { " + keys + " }") }

func withOwnCertificates(count int) files {
	queues := make([]string, count)
	for i := range queues {
		queues[i] = fmt.Sprintf("{ name = 'Q%d', authenticator = 'certificate', own_certificate = true }", i)
	}
	return alone("queues = [" + strings.Join(queues, ", ") + "]")
}

var _ = DescribeTable("one mistake about security gives one message", refusedOnce,
	Entry("for a misspelt cryptor", queue("cryptor = '3dse'"), `did you mean "3des"?`),
	Entry("for a misspelt compressor", queue("compressor = 'gzp'"), `did you mean "gzip"?`),
	Entry("for a misspelt authenticator, and not for its allow", queue("authenticator = 'certifcate', allow = ['B']"), `did you mean "certificate"?`),
	Entry("for an allow with no authenticator", queue("cryptor = 'aes', allow = ['B']"), "allow means nothing here"),
	Entry("for an own certificate with a password", queue("authenticator = 'password', own_certificate = true"), "own_certificate means nothing here"),
	Entry("for an own certificate of a model", queue("type = 'model', authenticator = 'certificate', own_certificate = true"), "is no model"),
	Entry("for too many own certificates", withOwnCertificates(32), "limit of 31"),
	Entry("for a short validity", server("validity = '59s'"), "limit of 1m"),
	Entry("for no tries", server("tries = 0"), "above 0"),
	Entry("for a misspelt key of the server", server("validty = '1d'"), `did you mean "validity"?`),
	Entry("for an entry with no PIN", server("pins = [{ qmgr = 'A' }]"), "needs pin"),
	Entry("for an empty PIN", server("pins = [{ qmgr = 'A', pin = '' }]"), "1 to 128 bytes"),
	Entry("for two servers", table("qmgr", "name = 'X', count = 2, certificate_server = true"), "only one certificate_server"),
	Entry("for the server's own PIN", table("qmgr", "name = 'X', certificate_server = true, pin = '1'"), "pin means nothing here"),
	Entry("for a renewal with no server", table("qmgr", "name = 'X', renew_before = '1h'"), "no queue manager is a certificate_server"),
	Entry("for a renewal with no unit", table("qmgr", "name = 'X', certificate_server = true }, { name = 'Y', renew_before = 5"), "unit"),
	Entry("for a misspelt seal", flow("count = 1, seal = 'singed'"), `did you mean "signed"?`),
	Entry("for a signed publication", table("flow", "from = 'Van*', topic = 'a', count = 1, seal = 'signed'"), "topic"),
	Entry("for a misspelt body", flow("count = 1, body = 'txt'"), `did you mean "text"?`),
	Entry("for a chance with no percent sign", table("fault", "kind = 'tamper', between = ['Hub', 'Office'], at = 0, chance = 5"), `"5%"`),
	Entry("for a chance of another kind of fault", table("fault", "kind = 'reset', between = ['Hub', 'Office'], at = 0, chance = '5%'"), "chance means nothing here"),
	Entry("for a fault on certificates that nothing uses", table("fault", "kind = 'expire-certificate', qmgr = 'Hub', at = 0"), "certificate"),
)
