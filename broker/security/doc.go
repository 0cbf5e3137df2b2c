// Package security finds out who is at the other end of a connection, and decides
// what they may do.
//
// Those are three separate questions, and each has its own settings:
//
//	Can others listen in?   TLS encrypts the connection, and proves who the broker is.
//	Who is the client?      SASL takes a password, or TLS a certificate. That gives a principal.
//	What may it do?         The authorizer looks the principal up in the ACLs, for each request.
//
// A listener's protocol answers the first two:
//
//	                 encrypted   the principal
//	PLAINTEXT        no          User:ANONYMOUS
//	SSL              yes         from the client's certificate, if one is asked for
//	SASL_PLAINTEXT   no          from the login
//	SASL_SSL         yes         from the login
//
// Alice's consumer connects to a SASL_SSL listener, and wants to read orders:
//
//  1. TLS starts. The consumer checks the broker's certificate against its trust store.
//  2. It sends SaslHandshake to choose SCRAM-SHA-256, and then SaslAuthenticate twice.
//     The connection's Session now says User:alice.
//  3. It sends JoinGroup. An ACL lets User:alice Read the group, so the handler runs.
//  4. It sends Fetch. No ACL lets her Read the topic, so that partition is answered with
//     TOPIC_AUTHORIZATION_FAILED, and an event names the ACL that is missing.
//
// Nodes are each other's clients, and go through the same steps. ACLs and SCRAM's
// credentials are metadata: the controller commits them, and they reach each broker
// with its next image, a moment later.
//
// # Invariants
//
//   - Until a client has logged in, it is served only ApiVersions and the login.
//   - A connection has one principal for life.
//   - What no ACL allows is refused, and an ACL that denies beats any that allow.
//   - No password, key or credential is in an error or an event.
//
// A Session belongs to its connection. All else here is fixed at the start.
//
// # Read
//
//	session.go    who a connection is
//	sasl.go       logging in, and logging in again
//	plain.go      sending a password
//	scram.go      proving a password without sending it
//	acls.go       which ACLs apply, and which wins
//	authorize.go  what a handler asks, and saying why not
//
// # Skip
//
//	resources.go          the operations and the resources
//	filter.go             checking a new ACL, and picking some to list or delete
//	credentials.go        checking and finding SCRAM's credentials
//	first_users.go        the users of a new cluster
//	node.go               from the settings to each listener's security
//	dialer.go             connecting to another node
//	tls.go                from the settings to Go's TLS
//	stores.go             PEM, PKCS12 and JKS
//	principal_mapping.go  from a certificate to a user's name
//	jaas.go               Java's format for passwords
//	client.go             the name and the password of a tool
//
// Package listeners runs TLS, in tls.go. Package apis has each API's rule, in rules.go.
//
// # In Kafka
//
// SslTransportLayer, SaslServerAuthenticator and StandardAuthorizer. Lab 20.
//
// Left out: Kerberos, OAuth, delegation tokens, classes of your own, and changing a
// certificate without a restart.
//
// The designs behind its rules: [KIP-368].
//
// [KIP-368]: https://cwiki.apache.org/confluence/display/KAFKA/KIP-368%3A+Allow+SASL+Connections+to+Periodically+Re-Authenticate
package security
