package book

import (
	"html"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"glassbroker"
	"glassbroker/broker/config"
)

var realBook = sync.OnceValues(func() (*book, error) { return open(glassbroker.Files) })

// site is every file of the real book.
var site = sync.OnceValues(func() (map[string]string, error) {
	b, err := realBook()
	if err != nil {
		return nil, err
	}
	pages := map[string]string{}
	for name, page := range b.pages {
		content, err := page()
		if err != nil {
			return nil, err
		}
		pages[name] = string(content)
	}
	return pages, nil
})

func pagesOf(t *testing.T) map[string]string {
	pages, err := site()
	require.NoError(t, err)
	return pages
}

var tag = regexp.MustCompile(`<[^>]*>`)

func textOf(markup string) string { return html.UnescapeString(tag.ReplaceAllString(markup, "")) }

// between returns each text that lies between the two marks.
func between(text, before, after string) []string {
	var found []string
	for _, rest := range strings.Split(text, before)[1:] {
		inside, _, _ := strings.Cut(rest, after)
		found = append(found, inside)
	}
	return found
}

func TestEveryLinkIsRelativeAndLeadsSomewhere(t *testing.T) {
	pages, checked := pagesOf(t), map[string]bool{}
	for name, page := range pages {
		if path.Ext(name) != ".html" {
			continue
		}
		for _, href := range append(between(page, ` href="`, `"`), between(page, ` src="`, `"`)...) {
			address, err := url.Parse(html.UnescapeString(href))
			require.NoError(t, err, name)
			if address.Scheme != "" {
				assert.NotContains(t, page, ` src="`+href, "%s needs the network", name)
				continue
			}
			target := name
			if address.Path != "" {
				target = path.Join(path.Dir(name), address.Path)
			}
			if key := target + "#" + address.Fragment; !checked[key] {
				checked[key] = true
				content, found := pages[target]
				require.True(t, found && !strings.HasPrefix(href, "/"), "%s links to %s", name, href)
				ids := []string{address.Fragment}
				if strings.Contains(target, "/source/") && strings.HasPrefix(address.Fragment, "L") {
					ids = strings.Split(address.Fragment, "-")
				}
				for _, id := range ids {
					assert.True(t, id == "" || strings.Contains(content, ` id="`+id+`"`), "%s links to %s", name, href)
				}
			}
		}
	}
	assert.Greater(t, len(checked), 2000)
}

func TestSourcePagesShowTheFilesUnchanged(t *testing.T) {
	pages := pagesOf(t)
	b, _ := realBook()
	for _, file := range b.paths {
		var shown strings.Builder
		for _, line := range between(pages[SourcePath("en", file, 0)], `<span class="line `, "\n") {
			shown.WriteString(textOf("<"+line) + "\n")
		}
		require.Equal(t, strings.TrimSuffix(b.sources[file].text, "\n"), strings.TrimSuffix(shown.String(), "\n"), file)
	}
}

func TestChaptersLoseNothingOfTheirMarkdown(t *testing.T) {
	pages := pagesOf(t)
	files, err := fs.Glob(glassbroker.Files, "chapters/*/??.md")
	require.NoError(t, err)
	require.Len(t, files, 2*len(editionOf(t, "en").Chapters))
	require.NotEmpty(t, files)
	code := regexp.MustCompile(`(?s)<pre.*?</pre>|<code>.*?</code>`)
	for _, file := range files {
		markdown, _ := fs.ReadFile(glassbroker.Files, file)
		page := pages[ChapterPath(strings.TrimSuffix(path.Base(file), ".md"), path.Base(path.Dir(file)))]
		assert.Equal(t, strings.Count(string(markdown), "<!-- snippet:"), strings.Count(page, `<figure class="snippet"`),
			"%s quotes a file that embed.go does not carry, or is stale", file)
		assert.Equal(t, strings.Count(string(markdown), "\n|---"), strings.Count(page, "<table>"), file)
		assert.Contains(t, page, `<a class="picture"`, file)
		// Markdown does not close **bold** between a bracket and a Korean particle.
		assert.Empty(t, regexp.MustCompile(`.*\*\*.*`).FindAllString(code.ReplaceAllString(page, ""), -1), file)
	}
}

func TestEverySettingLeadsToALabAChapterAndCode(t *testing.T) {
	page := pagesOf(t)["en/settings.html"]
	names := []string{"acks", "enable.idempotence", "auto.offset.reset", "max.poll.interval.ms", config.ProducerByteRate}
	for _, section := range config.Sections {
		for _, setting := range section.Settings {
			names = append(names, setting.Name)
		}
	}
	for _, setting := range config.TopicSettings {
		names = append(names, setting.OnTopic)
	}
	for _, name := range names {
		rows := between(page, `<tr id="`+name+`">`, "</tr>")
		require.Len(t, rows, 1, name)
		for _, column := range []string{"Lab", "Chapter", "Code"} {
			assert.Contains(t, rows[0], `data-title="`+column+`"><a href=`, name)
		}
	}
	assert.Contains(t, between(page, `<tr id="min.insync.replicas">`, "</tr>")[0], `href="source/broker/replication/`)
	assert.Contains(t, between(page, `<tr id="log.retention.hours">`, "</tr>")[0], `href="source/broker/logs/`)
	assert.Contains(t, between(page, `<tr id="zookeeper.connect">`, "</tr>")[0], `href="source/broker/node.go.html`)
	assert.Contains(t, page, `<li id="log.cleaner.io.buffer.load.factor">`)
}

func TestServingUnderAPrefix(t *testing.T) {
	b, err := realBook()
	require.NoError(t, err)
	ask := func(method, target string) *httptest.ResponseRecorder {
		response := httptest.NewRecorder()
		http.StripPrefix("/book", http.HandlerFunc(b.serve)).ServeHTTP(response, httptest.NewRequest(method, target, nil))
		return response
	}
	for target, kind := range map[string]string{
		"": "text/html", "ko/": "text/html", "ko/search.js": "javascript", "assets/base.css": "text/css",
		"chapters/12-replication/picture.ko.svg": "image/svg+xml", SourcePath("en", "labs/lib.sh", 0): "text/html",
	} {
		response := ask("GET", "/book/"+target)
		assert.Equal(t, http.StatusOK, response.Code, target)
		assert.Contains(t, response.Header().Get("Content-Type"), kind, target)
	}
	assert.Equal(t, "source/", ask("GET", "/book/ko/source").Header().Get("Location"))
	assert.Equal(t, http.StatusMethodNotAllowed, ask("POST", "/book/").Code)
	assert.Equal(t, http.StatusNotFound, ask("GET", "/book/../go.mod").Code)
	missing := ask("GET", "/book/en/99-nothing.html")
	assert.Equal(t, http.StatusNotFound, missing.Code)
	assert.Contains(t, missing.Body.String(), `href="../en/index.html"`)
}

func TestWritingTheSite(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "내 책")
	for range 2 { // the second time over the first
		count, err := Write(smallBook("# 1. One\n"), folder)
		require.NoError(t, err)
		written := 0
		served := Handler(smallBook("# 1. One\n"))
		require.NoError(t, fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			written++
			content, err := os.ReadFile(filepath.Join(folder, name))
			assert.Equal(t, assert.HTTPBody(served.ServeHTTP, "GET", "/"+name, nil), string(content), name)
			return err
		}))
		assert.Equal(t, count, written)
	}

	theirs := filepath.Join(t.TempDir(), "index.html")
	require.NoError(t, os.WriteFile(theirs, []byte("mine"), 0o600))
	_, err := Write(smallBook("# 1. One\n"), filepath.Dir(theirs))
	require.ErrorContains(t, err, "holds other files")
	kept, _ := os.ReadFile(theirs)
	assert.Equal(t, "mine", string(kept))
}
