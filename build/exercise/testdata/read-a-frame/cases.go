package listeners

import (
	"fmt"
	"testing"

	"golang.org/x/sys/unix"

	"glassbroker/build/exercise/cases"
)

func TestExercise(t *testing.T) {
	// receive has fill go on with a buffer of four bytes that begins with had.
	receive := func(had, sent string, hangUp bool) func() any {
		ends, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM, 0)
		if err == nil {
			err = unix.SetNonblock(ends[0], true)
		}
		if err == nil {
			_, err = unix.Write(ends[1], []byte(sent))
		}
		if err == nil && hangUp {
			err = unix.Close(ends[1])
		}
		if err != nil {
			t.Fatal(err)
		}
		return func() any {
			buffer := []byte("....")
			filled := copy(buffer, had)
			err := fill(ends[0], buffer, &filled)
			if err == unix.EAGAIN {
				return fmt.Sprintf("buffer=%s *filled=%d error=EAGAIN", buffer, filled)
			}
			return fmt.Sprintf("buffer=%s *filled=%d error=%v", buffer, filled, err)
		}
	}
	cases.Check("The buffer has room for 4 bytes, and abcd has arrived. Read it, and count it in *filled.",
		"버퍼는 4바이트이고 abcd가 도착했습니다. 읽은 뒤 *filled에 반영해야 합니다.",
		"buffer=abcd *filled=4 error=<nil>", receive("", "abcd", false))
	cases.Check("Only ab has arrived. The socket is non-blocking: keep what came, and return unix.Read's EAGAIN without waiting or trying again.",
		"ab만 도착했습니다. 논블로킹 소켓이므로 받은 것은 남겨 두고, 기다리거나 다시 시도하지 말고 unix.Read의 EAGAIN을 반환해야 합니다.",
		"buffer=ab.. *filled=2 error=EAGAIN", receive("", "ab", false))
	cases.Check("An earlier call read ab, and now cdef has arrived. Go on from *filled, and leave ef for the next request.",
		"이전 호출에서 ab를 읽었고 이제 cdef가 도착했습니다. *filled부터 이어서 채우고, ef는 다음 요청을 위해 남겨야 합니다.",
		"buffer=abcd *filled=4 error=<nil>", receive("ab", "cdef", false))
	cases.Check("The buffer is full already. There is nothing to read, and that is no error.",
		"버퍼가 이미 가득 찼습니다. 읽을 것이 없고, 이는 오류가 아닙니다.",
		"buffer=abcd *filled=4 error=<nil>", receive("abcd", "", false))
	cases.Check("The client sent ab and hung up. unix.Read then gives 0 bytes and no error, for ever: return io.EOF.",
		"클라이언트가 ab를 보내고 연결을 끊었습니다. 이후 unix.Read는 계속 오류 없이 0바이트를 돌려주므로 io.EOF를 반환해야 합니다.",
		"buffer=ab.. *filled=2 error=EOF", receive("", "ab", true))
}
