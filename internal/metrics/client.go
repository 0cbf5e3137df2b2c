package metrics

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"
)

const largestPage = 256 << 20

// Page is one scrape: each sample's value, by its name and labels, as in a{b="c", d="e"}.
type Page map[string]Sample

// Sample is one line of a page.
type Sample struct {
	Name   string
	Labels map[string]string
	Value  float64
}

// Read scrapes host:port, which may also be a JMX exporter.
func Read(ctx context.Context, address string) (Page, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+address+"/metrics", nil)
	if err != nil {
		return nil, err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		reason, _ := io.ReadAll(io.LimitReader(response.Body, 100))
		return nil, fmt.Errorf("%s answers %s: %q", address, response.Status, strings.TrimSpace(string(reason)))
	}
	parser := expfmt.NewTextParser(model.UTF8Validation)
	families, err := parser.TextToMetricFamilies(io.LimitReader(response.Body, largestPage))
	if err != nil {
		return nil, fmt.Errorf("%s does not serve Prometheus's format: %w", address, err)
	}
	samples, err := expfmt.ExtractSamples(&expfmt.DecodeOptions{}, slices.Collect(maps.Values(families))...)
	page := Page{}
	for _, found := range samples {
		sample := Sample{Name: string(found.Metric[model.MetricNameLabel]), Labels: map[string]string{}, Value: float64(found.Value)}
		for name, value := range found.Metric {
			sample.Labels[string(name)] = string(value)
		}
		delete(sample.Labels, model.MetricNameLabel)
		page[found.Metric.String()] = sample
	}
	return page, err
}

// Select returns the samples that match, in the order of the words. A word is a name or
// its last part, such as logendoffset, of which a sample needs one; or it is LABEL=VALUE,
// and it needs all of those. An empty VALUE asks for a sample without that label.
func (p Page) Select(words ...string) (keys []string) {
	var names []string
	labels := map[string]string{}
	for _, word := range words {
		label, value, isLabel := strings.Cut(word, "=")
		if isLabel {
			labels[label] = value
		} else {
			names = append(names, "_"+strings.ToLower(word))
		}
	}
	place := func(key string) int {
		return slices.IndexFunc(names, func(name string) bool { return strings.HasSuffix("_"+p[key].Name, name) })
	}
	for key, sample := range p {
		if (len(names) == 0 || place(key) >= 0) && sample.has(labels) {
			keys = append(keys, key)
		}
	}
	slices.SortFunc(keys, func(a, b string) int { return cmp.Or(place(a)-place(b), strings.Compare(a, b)) })
	return keys
}

func (s Sample) has(labels map[string]string) bool {
	for label, value := range labels {
		if s.Labels[label] != value {
			return false
		}
	}
	return true
}

// Sum adds up what Select finds.
func (p Page) Sum(words ...string) (sum float64) {
	for _, key := range p.Select(words...) {
		sum += p[key].Value
	}
	return sum
}
