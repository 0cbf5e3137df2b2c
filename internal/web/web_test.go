package web

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func status(g guard, method, host string, headers ...string) int {
	g.next = http.HandlerFunc(func(http.ResponseWriter, *http.Request) {})
	request, response := httptest.NewRequest(method, "/", nil), httptest.NewRecorder()
	request.Host = host
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	g.ServeHTTP(response, request)
	return response.Code
}

func TestOnlyThePagesOwnHostsAreAnswered(t *testing.T) {
	local, open := guard{name: "127.0.0.1", loopback: true}, guard{name: "classroom.test"}
	for host, want := range map[string][2]int{
		"localhost:8080": {200, 200}, "LOCALHOST": {200, 200}, "127.0.0.1:18080": {200, 200}, "[::1]:8080": {200, 200},
		"192.0.2.7:8080": {403, 200}, "classroom.test:8080": {403, 200},
		"other.test:8080": {403, 403}, "localhost.other.test": {403, 403}, "127.0.0.1.other.test": {403, 403}, "": {403, 403},
	} {
		assert.Equal(t, want, [2]int{status(local, "GET", host), status(open, "GET", host)}, host)
	}
}

func TestAnotherSiteMayLinkToAPageAndDoNothingElse(t *testing.T) {
	for _, c := range []struct {
		want    int
		method  string
		headers []string
	}{
		{200, "POST", []string{"Origin", "http://localhost:8080", "Sec-Fetch-Site", "same-origin"}},
		{200, "GET", []string{"Sec-Fetch-Site", "cross-site", "Sec-Fetch-Dest", "document"}},
		{403, "POST", []string{"Sec-Fetch-Site", "cross-site", "Sec-Fetch-Dest", "document"}},
		{403, "GET", []string{"Sec-Fetch-Site", "cross-site", "Sec-Fetch-Dest", "script"}},
		{403, "GET", []string{"Sec-Fetch-Site", "same-site", "Sec-Fetch-Dest", "iframe"}},
		{403, "POST", []string{"Origin", "http://localhost:3000"}},
		{403, "GET", []string{"Origin", "http://other.test"}},
		{403, "POST", []string{"Origin", "null"}},
	} {
		assert.Equal(t, c.want, status(guard{loopback: true}, c.method, "localhost:8080", c.headers...), c)
	}
}

func TestAnAddressWithoutAHostIsLoopback(t *testing.T) {
	for _, address := range []string{"0", ":0", "127.0.0.1:0"} {
		listener, err := Listen(address)
		require.NoError(t, err)
		assert.Regexp(t, `^http://127\.0\.0\.1:[1-9]\d+/$`, listener.URL())
		assert.True(t, listener.Loopback())
		require.NoError(t, listener.Close())
	}
	for _, address := range []string{"", "localhost", "http://localhost:8080", "70000"} {
		_, err := Listen(address)
		assert.ErrorContains(t, err, "PORT or HOST:PORT", address)
	}
}
