//go:build clients && unix

package forges

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"testing"
	"time"

	"github.com/activework/activework/internal/dev/repotest"
)

// serveThroughProxy serves a handler as https://host:port, and returns the address of the proxy
// that leads there. The proxy refuses every other host. The certificate is written to a file.
func serveThroughProxy(t *testing.T, host, port, certificateFile string, handler http.Handler) string {
	server := httptest.NewUnstartedServer(handler)
	server.TLS = &tls.Config{Certificates: []tls.Certificate{newCertificate(t, host, certificateFile)}}
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	t.Cleanup(server.Close)

	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodConnect || r.Host != host+":"+port {
			t.Errorf("the proxy refused %s %s", r.Method, r.Host)
			w.WriteHeader(http.StatusForbidden)
			return
		}
		if err := tunnel(w, server.Listener.Addr()); err != nil {
			t.Errorf("tunnel to the stand-in: %v", err)
		}
	}))
	t.Cleanup(proxy.Close)
	return proxy.URL
}

// tunnel joins the client to a server until either hangs up.
func tunnel(w http.ResponseWriter, to net.Addr) error {
	server, err := net.Dial("tcp", to.String())
	if err != nil {
		return err
	}
	defer server.Close()
	client, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return err
	}
	if _, err := io.WriteString(client, "HTTP/1.1 200 OK\r\n\r\n"); err != nil {
		return err
	}
	go func() {
		defer client.Close()
		_, _ = io.Copy(client, server)
	}()
	_, _ = io.Copy(server, client)
	return nil
}

func newCertificate(t *testing.T, host, file string) tls.Certificate {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	repotest.Must(t, err)
	template := &x509.Certificate{DNSNames: []string{host}, NotAfter: time.Now().Add(time.Hour)}
	signed, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	repotest.Must(t, err)
	repotest.Must(t, os.WriteFile(file, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: signed}), 0o600))
	return tls.Certificate{Certificate: [][]byte{signed}, PrivateKey: key}
}
