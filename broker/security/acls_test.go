package security

import (
	"encoding/hex"
	"net/netip"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/metadata"
)

func sessionOf(principal string, a *authorizer, image *metadata.Image) *Session {
	listener := &Listener{authorizer: a, image: func() *metadata.Image { return image }}
	return &Session{listener: listener, principal: principal, host: netip.MustParseAddr("10.1.2.3")}
}

func onTopic(name string, prefixed bool, acls ...metadata.ACL) metadata.Record {
	pattern := metadata.Pattern{Type: kmsg.ACLResourceTypeTopic, Name: name, Prefixed: prefixed}
	return metadata.Record{ACL: &metadata.ACLRecord{Pattern: pattern, ACLs: acls}}
}

func TestTheFirstACLOnATopicShutsOutEverybodyElse(t *testing.T) {
	image := metadata.Restore(1, []metadata.Record{onTopic("ord", true, metadata.ACL{Principal: "User:alice", Host: "*", Operation: Read})})
	bob := sessionOf("User:bob", &authorizer{openIfNone: true}, image)
	assert.True(t, bob.May(Write, Topic("or")))
	assert.False(t, bob.May(Write, Topic("orders")))
	assert.True(t, bob.May(Read, Group("orders")), "a group is not a topic")
}

func TestWithoutAnImageOnlySuperUsersPass(t *testing.T) {
	a := &authorizer{openIfNone: true, superUsers: map[string]bool{"User:broker": true}}
	require.NoError(t, sessionOf("User:broker", a, nil).Authorize(ClusterAction, Cluster))
	require.ErrorIs(t, sessionOf("User:bob", a, nil).Authorize(ClusterAction, Cluster), kerr.NotController)
}

func TestHosts(t *testing.T) {
	for written, matches := range map[string]bool{
		"*": true, "10.1.2.3": true, "10.0.0.0/8": true, "10.1.2.30": false, "10.2.0.0/16": false, "localhost": false, "": false,
	} {
		assert.Equal(t, matches, isHost(written, netip.MustParseAddr("10.1.2.3")), written)
	}
	assert.True(t, isHost("0:0:0:0:0:0:0:1", netip.IPv6Loopback()), "as Java spells it")
}

func TestAProducerIDNeedsATopicThatIsNotDenied(t *testing.T) {
	allow := metadata.ACL{Principal: "User:alice", Host: "*", Operation: Write}
	deny := metadata.ACL{Principal: "User:*", Host: "*", Operation: Write, Deny: true}
	may := func(records ...metadata.Record) bool {
		return sessionOf("User:alice", &authorizer{}, metadata.Restore(1, records)).MayWriteSomeTopic()
	}
	assert.False(t, may())
	assert.True(t, may(onTopic("orders", false, allow)))
	assert.False(t, may(onTopic("orders", false, allow), onTopic("ord", true, deny)))
	assert.True(t, may(onTopic("orders", true, allow), onTopic("orders", false, deny)))
	assert.False(t, may(onTopic("orders", true, allow), onTopic("*", false, deny)))
}

func TestTheMissingACLIsSafeToPaste(t *testing.T) {
	assert.Equal(t, `--add --allow-principal 'User:CN=A B' --operation DescribeConfigs --group 'it'\''s $HOME'`,
		flagsToAllow("User:CN=A B", DescribeConfigs, Group("it's $HOME")))
	assert.Equal(t, "--add --allow-principal User:a --operation Write --transactional-id t", flagsToAllow("User:a", Write, TransactionalID("t")))
	assert.Equal(t, "--add --allow-principal User:a --operation ClusterAction --cluster", flagsToAllow("User:a", ClusterAction, Cluster))
}

func TestPrincipalMapping(t *testing.T) {
	rules, err := parseMapping(`RULE:^CN=(.*?),OU=Services.*$/$1/, RULE:CN=([a-z]{1,5}),OU=(.*?),.*/$1x@$2/U,RULE:^CN=(.*)\/.*$/a\/$1/L,DEFAULT`)
	require.NoError(t, err)
	for subject, want := range map[string]string{
		"CN=Shop,OU=Services,O=A": "Shop", "CN=bob,OU=Sales,O=A": "BOBX@SALES", "CN=B/c": "a/b",
		"O=A,CN=bob,OU=Sales,O=A": "O=A,CN=bob,OU=Sales,O=A",
	} {
		name, err := rules.apply(subject)
		require.NoError(t, err)
		assert.Equal(t, want, name)
	}
	for _, wrong := range []string{"RULE:a/b", "RULE:(/b/", "default", "RULE:a/b/X", "RULE:a)|(b/c/"} {
		_, err := parseMapping(wrong)
		assert.Error(t, err, wrong)
	}
}

// Both were printed by Java's X500Principal.
func TestASubjectIsSpeltAsJavaSpellsIt(t *testing.T) {
	subject, err := hex.DecodeString("30818531133011060a0992268993f22c6401191603636f6d31173015060a0992268993f22c6401191607657861" +
		"6d706c65310c300a060355040b130354776f310c300a060355040b13034f6e653123300f060a0992268993f22c" +
		"640101130137301006035504030c094b696d2c204a3d23313114301206092a864886f70d01090116056140622e" +
		"63")
	require.NoError(t, err)
	name, err := javaName(subject)
	require.NoError(t, err)
	assert.Equal(t, `1.2.840.113549.1.9.1=#16056140622e63,UID=7+CN=Kim\, J\=\#1,OU=One,OU=Two,DC=example,DC=com`, name)
}
