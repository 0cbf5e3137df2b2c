// Package wire turns bytes into requests, and responses into bytes.
//
// TCP is a stream with no boundaries, so every message starts with its size:
//
//	request   size │ API key │ version │ correlation id │ client id │ body
//	response  size │ correlation id │ body
//
// The key says what is asked, and the version says which layout the body has.
// The client picks the newest version that both sides know, which is how a
// client and a broker that are years apart still understand each other.
//
// Files: request.go reads a request, limits.go bounds what one may cost,
// response.go writes a response and leaves fetched records in their files, and
// errors.go turns errors into Kafka's codes. Nothing here touches a socket.
//
// In Kafka: RequestHeader, RequestContext and the Send classes. Lab 1.
//
// Left out: the layout of each body. Kafka generates that code from schemas,
// and so does kmsg, the library used here.
package wire
