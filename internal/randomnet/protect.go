package randomnet

import "pgregory.net/rapid"

// Protect gives some queues guards, which may or may not fit together.
func (n *Network) Protect(t *rapid.T) {
	for _, qmgr := range n.QMgrs {
		for i := range qmgr.Queues {
			q := &qmgr.Queues[i]
			q.Cryptor = rapid.SampledFrom([]string{"", "", "xor", "mars"}).Draw(t, "cryptor")
			q.Compressor = rapid.SampledFrom([]string{"", "", "", "rle", "history"}).Draw(t, "compressor")
			q.Authenticator = rapid.SampledFrom([]string{"", "", "", "certificate", "certificate", "password"}).Draw(t, "authenticator")
			if q.Authenticator != "" && rapid.Bool().Draw(t, "limited") {
				q.Allow = rapid.SliceOfN(rapid.SampledFrom(append(n.Names(), "*", "*")), 1, 3).Draw(t, "allow")
			}
		}
	}
}

// Secure gives every queue one authenticator and a cryptor of one rank, which breaks no route.
func (n *Network) Secure(t *rapid.T) {
	authenticator := rapid.SampledFrom([]string{"", "certificate", "password"}).Draw(t, "authenticator")
	for _, qmgr := range n.QMgrs {
		for i := range qmgr.Queues {
			q := &qmgr.Queues[i]
			q.Authenticator, q.Cryptor = authenticator, rapid.SampledFrom([]string{"3des", "mars"}).Draw(t, "cryptor")
			q.Compressor = rapid.SampledFrom([]string{"", "rle", "lzw", "gzip", "history"}).Draw(t, "compressor")
			if authenticator != "" && rapid.Bool().Draw(t, "limited") {
				q.Allow = []string{"*"}
			}
		}
	}
}
