package coordinator

import (
	"testing"

	"glassbroker/build/exercise/cases"
)

func TestExercise(t *testing.T) {
	of := func(key string, partitions int) func() any {
		return func() any { return PartitionFor(key, partitions) }
	}
	cases.Check(`The hash of "ab" is 31*97 + 98 = 3105, and there are 50 partitions.`,
		`"ab"의 해시는 31*97 + 98 = 3105이고 파티션은 50개입니다.`, 5, of("ab", 50))
	cases.Check(`The hash of "ab" is 3105, and there are 7 partitions.`, `"ab"의 해시는 3105이고 파티션은 7개입니다.`, 4, of("ab", 7))
	cases.Check(`The hash of "billing" overflows 32 bits, to -109829509. Keep it in an int32, and take its absolute value before the remainder by 50.`,
		`"billing"의 해시는 32비트를 넘쳐 -109829509입니다. int32로 계산하고, 50으로 나누기 전에 절댓값을 취해야 합니다.`, 9, of("billing", 50))
	cases.Check(`Java hashes "주문" as two UTF-16 units, and not as six bytes. That gives 1642940, over 50 partitions.`,
		`Java는 "주문"을 6바이트가 아니라 UTF-16 단위 두 개로 해시합니다. 값은 1642940이고 파티션은 50개입니다.`, 40, of("주문", 50))
	cases.Check(`"😀" is one rune in Go, but two UTF-16 units in Java. Its hash is 1772899, over 50 partitions.`,
		`"😀" 문자는 Go에서 rune 하나지만 Java에서는 UTF-16 단위 두 개입니다. 해시는 1772899이고 파티션은 50개입니다.`, 49, of("😀", 50))
	cases.Check(`The hash of "polygenelubricants" is -2147483648, whose absolute value does not fit in an int32. Kafka counts it as 0.`,
		`"polygenelubricants"의 해시는 -2147483648이고, 그 절댓값은 int32에 담기지 않습니다. 카프카는 이를 0으로 칩니다.`, 0, of("polygenelubricants", 50))
}
