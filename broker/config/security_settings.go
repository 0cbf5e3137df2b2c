package config

// security declares the settings that package security acts on. They have no fields, because
// most can differ from listener to listener: see Broker.Security.
type security struct {
	// TLS
	// TLS
	_ section
	// The format of the key store. JKS and PKCS12 each read the other too, as in Java.
	// 키스토어 형식. 자바와 같이 JKS와 PKCS12는 서로의 파일도 읽음
	_ noField `name:"ssl.keystore.type" type:"string" default:"JKS" lab:"20"`
	// The file with this node's private key and its certificate.
	// 이 노드의 개인 키와 인증서가 든 파일
	_ noField `name:"ssl.keystore.location" type:"string" lab:"20"`
	// The password of that file. PEM has none.
	// 키스토어 파일의 비밀번호. PEM에는 없음
	_ noField `name:"ssl.keystore.password" type:"password" lab:"20"`
	// The password of the private key, if it has one of its own.
	// 개인 키에 따로 걸린 비밀번호
	_ noField `name:"ssl.key.password" type:"password" lab:"20"`
	// The private key as PEM text, in place of a file.
	// 파일 대신 쓰는 PEM 형식의 개인 키
	_ noField `name:"ssl.keystore.key" type:"password" lab:"20"`
	// Its certificates as PEM text, the node's own first.
	// 그 키의 인증서 체인(PEM). 노드 자신의 인증서가 맨 앞
	_ noField `name:"ssl.keystore.certificate.chain" type:"password" lab:"20"`
	// The format of the trust store.
	// 트러스트스토어 형식
	_ noField `name:"ssl.truststore.type" type:"string" default:"JKS" lab:"20"`
	// The file with the authorities whose certificates are believed. Without it, the system's vouch for other nodes.
	// 신뢰하는 인증 기관의 인증서가 든 파일. 없으면 시스템의 인증 기관으로 다른 노드를 확인
	_ noField `name:"ssl.truststore.location" type:"string" lab:"20"`
	// The password of that file. PEM has none.
	// 트러스트스토어 파일의 비밀번호. PEM에는 없음
	_ noField `name:"ssl.truststore.password" type:"password" lab:"20"`
	// Those authorities as PEM text, in place of a file.
	// 파일 대신 쓰는 PEM 형식의 인증 기관 인증서
	_ noField `name:"ssl.truststore.certificates" type:"password" lab:"20"`
	// Whether clients must show a certificate. A SASL_SSL listener takes only its own form of this setting.
	// 클라이언트 인증서 요구 여부. SASL_SSL 리스너에는 리스너별 설정만 적용
	_ noField `name:"ssl.client.auth" type:"string" default:"none" oneOf:"required,requested,none" lab:"20"`
	// How the subject of a client's certificate becomes a user's name: RULE:pattern/replacement/ or DEFAULT.
	// 클라이언트 인증서의 주체를 사용자 이름으로 바꾸는 규칙(RULE:패턴/치환/ 또는 DEFAULT)
	_ noField `name:"ssl.principal.mapping.rules" type:"string" default:"DEFAULT" lab:"20"`
	// Whether another node's certificate must name the host that was dialled. Empty turns the check off.
	// 다른 노드의 인증서에 접속한 호스트 이름이 있는지 확인. 비우면 확인하지 않음
	_ noField `name:"ssl.endpoint.identification.algorithm" type:"string" default:"https" lab:"20"`
	// The versions of TLS that may be used.
	// 허용하는 TLS 버전
	_ noField `name:"ssl.enabled.protocols" type:"list" default:"TLSv1.2,TLSv1.3" oneOf:"TLSv1.2,TLSv1.3" lab:"20"`
	// The cipher suites that may be used. Without it, those that Go holds to be safe.
	// 허용하는 암호 스위트. 없으면 Go가 안전하다고 보는 스위트
	_ noField `name:"ssl.cipher.suites" type:"list" lab:"20"`

	// SASL
	// SASL
	_ section
	// The ways to log in: PLAIN, SCRAM-SHA-256 and SCRAM-SHA-512. A SASL listener must set it, as there is no Kerberos.
	// 로그인 방식(PLAIN, SCRAM-SHA-256, SCRAM-SHA-512). 커버로스가 없으므로 SASL 리스너에는 반드시 지정
	_ noField `name:"sasl.enabled.mechanisms" type:"list" default:"GSSAPI" lab:"20"`
	// This node's own user and, for PLAIN, every user. Write it as listener.name.LISTENER.MECHANISM.sasl.jaas.config.
	// 이 노드의 계정과 PLAIN의 사용자 목록. listener.name.리스너.메커니즘.sasl.jaas.config 형태로 지정
	_ noField `name:"sasl.jaas.config" type:"password" lab:"20"`
	// The mechanism with which brokers log in to each other.
	// 브로커끼리 로그인할 때 쓰는 메커니즘
	_ noField `name:"sasl.mechanism.inter.broker.protocol" type:"string" default:"GSSAPI" lab:"20"`
	// The mechanism with which nodes log in to a controller.
	// 노드가 컨트롤러에 로그인할 때 쓰는 메커니즘
	_ noField `name:"sasl.mechanism.controller.protocol" type:"string" default:"GSSAPI" lab:"20"`
	// How long a login lasts before the client must repeat it; 0 is for as long as the connection.
	// 재인증 없이 로그인이 유지되는 시간. 0은 연결이 끊길 때까지
	_ noField `name:"connections.max.reauth.ms" type:"long" default:"0" min:"0" lab:"20"`
	// The largest request from a client that has not logged in.
	// 로그인하지 않은 클라이언트가 보낼 수 있는 요청의 최대 크기
	_ noField `name:"sasl.server.max.receive.size" type:"int" default:"16384" min:"1" lab:"20"`
	// How long a client waits to hear that its login failed.
	// 로그인 실패를 클라이언트에 알리기 전에 기다리는 시간
	_ noField `name:"connection.failed.authentication.delay.ms" type:"int" default:"100" min:"0" lab:"20"`

	// ACLs
	// ACL
	_ section
	// org.apache.kafka.metadata.authorizer.StandardAuthorizer turns ACLs on. Without it, whoever gets in may do anything.
	// org.apache.kafka.metadata.authorizer.StandardAuthorizer를 지정하면 ACL 적용. 없으면 접속한 누구나 모든 작업 가능
	_ noField `name:"authorizer.class.name" type:"string" lab:"20"`
	// The principals that no ACL applies to, with semicolons between them. The nodes' own belong here.
	// ACL을 적용하지 않는 주체(세미콜론으로 구분). 노드 자신의 주체를 포함
	_ noField `name:"super.users" type:"string" lab:"20"`
	// Whether a resource that has no ACL at all is open to everyone.
	// ACL이 하나도 없는 리소스를 모두에게 허용할지 여부
	_ noField `name:"allow.everyone.if.no.acl.found" type:"boolean" default:"false" lab:"20"`
}
