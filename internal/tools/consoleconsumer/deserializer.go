package consoleconsumer

import (
	"encoding/binary"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"glassbroker/internal/cli"
)

const deserializerPackage = "org.apache.kafka.common.serialization."

// A deserializer turns a key or a value into text.
type deserializer func([]byte) ([]byte, error)

func asItIs(data []byte) ([]byte, error) { return data, nil }

var deserializers = map[string]deserializer{
	"StringDeserializer":  asItIs,
	"ShortDeserializer":   number("Short", func(n int16) string { return fmt.Sprint(n) }),
	"IntegerDeserializer": number("Integer", func(n int32) string { return fmt.Sprint(n) }),
	"LongDeserializer":    number("Long", func(n int64) string { return fmt.Sprint(n) }),
	"FloatDeserializer":   number("Float", func(n float32) string { return javaFloat(float64(n), 32) }),
	"DoubleDeserializer":  number("Double", func(n float64) string { return javaFloat(n, 64) }),
}

func readDeserializer(read *cli.Settings, name string) deserializer {
	class := read.Text(name, "")
	if found, known := deserializers[strings.TrimPrefix(class, deserializerPackage)]; known {
		return found
	}
	if class != "" {
		read.Refuse(name, "The deserializers are "+strings.Join(slices.Sorted(maps.Keys(deserializers)), ", "))
	}
	return asItIs
}

func number[N any](class string, text func(N) string) deserializer {
	return func(data []byte) ([]byte, error) {
		var n N
		if read, err := binary.Decode(data, binary.BigEndian, &n); err != nil || read != len(data) {
			return nil, cli.JavaError{
				Class: "org.apache.kafka.common.errors.SerializationException",
				Text:  fmt.Sprintf("Size of data received by %sDeserializer is not %d", class, binary.Size(n)),
			}
		}
		return []byte(text(n)), nil
	}
}

// javaFloat writes 1.0 and 1.0E7 where Go would write 1 and 1e+07.
func javaFloat(n float64, bits int) string {
	if math.IsNaN(n) || math.IsInf(n, 0) {
		return strings.NewReplacer("+Inf", "Infinity", "Inf", "Infinity").Replace(fmt.Sprint(n))
	}
	digits, exponent := strconv.FormatFloat(n, 'f', -1, bits), ""
	if size := math.Abs(n); size >= 1e7 || size > 0 && size < 1e-3 {
		digits, exponent, _ = strings.Cut(strconv.FormatFloat(n, 'E', -1, bits), "E")
		power, _ := strconv.Atoi(exponent)
		exponent = "E" + strconv.Itoa(power)
	}
	if !strings.Contains(digits, ".") {
		digits += ".0"
	}
	return digits + exponent
}
