package configs

import (
	"cmp"
	"context"
	"crypto/pbkdf2"
	"crypto/rand"
	"crypto/sha256"
	"crypto/sha512"
	"errors"
	"fmt"
	"hash"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"glassbroker/broker/events"
	"glassbroker/internal/cli"
)

type mechanism struct {
	number int8 // in the protocol
	hash   func() hash.Hash
}

var mechanisms = map[string]mechanism{"SCRAM-SHA-256": {1, sha256.New}, "SCRAM-SHA-512": {2, sha512.New}}

// The bounds that a broker sets on a credential's iterations.
const (
	fewestIterations = 4096
	mostIterations   = 16384
)

var credentialForm = regexp.MustCompile(`^(?:iterations=(-?[0-9]+),)?password=(.+)$`)

func isMechanism(name string) bool { return mechanisms[name].number != 0 }

func (t *tool) isUserAlone() bool { return t.kind == users && len(t.entities) == 1 }

func (t *tool) changedNames(settings map[string]string) []string {
	return append(slices.Sorted(maps.Keys(settings)), t.remove...)
}

func (t *tool) changesCredentials(settings map[string]string) bool {
	return t.isUserAlone() && slices.ContainsFunc(t.changedNames(settings), isMechanism)
}

//nolint:staticcheck // Kafka's words
func (t *tool) alterCredentials(ctx context.Context, settings map[string]string) error {
	if len(slices.DeleteFunc(t.changedNames(settings), isMechanism)) > 0 {
		return errors.New("Cannot alter both quota and SCRAM credential configs simultaneously for 'users' using --bootstrap-server.")
	}
	if t.isDefault {
		return errors.New("The use of --entity-default or --user-defaults is not allowed with User SCRAM Credentials using --bootstrap-server.")
	}
	request := kmsg.NewPtrAlterUserSCRAMCredentialsRequest()
	for name, value := range settings {
		upsertion, err := salt(t.name, name, value)
		if err != nil {
			return err
		}
		request.Upsertions = append(request.Upsertions, upsertion)
	}
	for _, name := range t.remove {
		deletion := kmsg.AlterUserSCRAMCredentialsRequestDeletion{Name: t.name, Mechanism: mechanisms[name].number}
		request.Deletions = append(request.Deletions, deletion)
	}
	response, err := request.RequestWith(ctx, t.client)
	if err != nil {
		return err
	}
	for _, result := range response.Results {
		err = cmp.Or(err, cli.Refusal(result.ErrorCode, result.ErrorMessage))
	}
	if errors.Is(err, kerr.DuplicateResource) {
		return fmt.Errorf("%w. Give one mechanism to each command", err)
	}
	return err
}

// salt turns "password=…" into what is sent. The password itself stays on this machine,
// and out of every message.
//
//nolint:staticcheck // Kafka's words
func salt(user, mechanismName, value string) (upsertion kmsg.AlterUserSCRAMCredentialsRequestUpsertion, err error) {
	parts := credentialForm.FindStringSubmatch(value)
	if parts == nil {
		return upsertion, fmt.Errorf("Invalid credential property %s. Write '%[1]s=[password=SECRET]' or '%[1]s=[iterations=8192,password=SECRET]'", mechanismName)
	}
	iterations, _ := strconv.Atoi(cmp.Or(parts[1], "-1")) // one that overflows is beyond a bound too
	switch {
	case iterations == -1:
		iterations = fewestIterations
	case iterations < fewestIterations:
		return upsertion, fmt.Errorf("Iterations %s is less than the minimum %d required for %s", parts[1], fewestIterations, mechanismName)
	case iterations > mostIterations:
		return upsertion, fmt.Errorf("Iterations %s is more than the maximum %d allowed for %s", parts[1], mostIterations, mechanismName)
	}
	chosen := mechanisms[mechanismName]
	upsertion = kmsg.AlterUserSCRAMCredentialsRequestUpsertion{
		Name: user, Mechanism: chosen.number, Iterations: int32(iterations), Salt: []byte(rand.Text()),
	}
	upsertion.SaltedPassword, err = pbkdf2.Key(chosen.hash, parts[2], upsertion.Salt, iterations, chosen.hash().Size())
	return upsertion, err
}

func (t *tool) describeCredentials(ctx context.Context) error {
	if !t.isUserAlone() || t.isDefault {
		return nil
	}
	request := kmsg.NewPtrDescribeUserSCRAMCredentialsRequest()
	if t.name != "" {
		request.Users = []kmsg.DescribeUserSCRAMCredentialsRequestUser{{Name: t.name}}
	}
	response, err := request.RequestWith(ctx, t.client)
	if err != nil {
		return err
	}
	err = cli.Refusal(response.ErrorCode, response.ErrorMessage)
	var lines []string
	for _, result := range response.Results {
		if result.ErrorCode == kerr.ResourceNotFound.Code {
			continue
		}
		if result.ErrorCode != 0 {
			err = cmp.Or(err, cli.Refusal(result.ErrorCode, result.ErrorMessage))
			continue
		}
		lines = append(lines, fmt.Sprintf("SCRAM credential configs for user-principal '%s' are %s\n",
			events.Text(result.User), credentialsText(result.CredentialInfos)))
	}
	slices.Sort(lines)
	fmt.Fprint(t.out, strings.Join(lines, ""))
	return err
}

func credentialsText(credentials []kmsg.DescribeUserSCRAMCredentialsResponseResultCredentialInfo) string {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(mechanisms)) {
		for _, credential := range credentials {
			if credential.Mechanism == mechanisms[name].number {
				parts = append(parts, fmt.Sprintf("%s=iterations=%d", name, credential.Iterations))
			}
		}
	}
	return strings.Join(parts, ", ")
}
