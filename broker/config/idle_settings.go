package config

import (
	"iter"

	"glassbroker/broker/metadata"
)

// idle declares the rest of Kafka's topic settings. They are checked, stored and described,
// because applications and MirrorMaker set them and stop if they cannot. But each tunes
// a mechanism that this broker lacks, and none changes what is read or what is kept.
type idle struct {
	// A deleted segment goes at once. A fetch that is reading it keeps the file open.
	// 삭제한 세그먼트는 바로 제거. 읽는 중인 fetch는 파일을 열어 둔 채 끝까지 읽음
	_ noField `onTopic:"file.delete.delay.ms" name:"log.segment.delete.delay.ms" type:"long" default:"60000" min:"0"`

	// A segment's file grows as it is written.
	// 세그먼트 파일은 쓰는 만큼 커짐
	_ noField `onTopic:"preallocate" name:"log.preallocate" type:"boolean" default:"false"`

	// There is no tiered storage, so true is refused.
	// 계층형 스토리지가 없으므로 true는 거부
	_ noField `onTopic:"remote.storage.enable" type:"boolean" default:"false"`

	// Only for tiered storage. retention.ms decides.
	// 계층형 스토리지 전용. retention.ms를 적용
	_ noField `onTopic:"local.retention.ms" name:"log.local.retention.ms" type:"long" default:"-2" min:"-2"`

	// Only for tiered storage. retention.bytes decides.
	// 계층형 스토리지 전용. retention.bytes를 적용
	_ noField `onTopic:"local.retention.bytes" name:"log.local.retention.bytes" type:"long" default:"-2" min:"-2"`

	// Only for tiered storage.
	// 계층형 스토리지 전용
	_ noField `onTopic:"remote.copy.lag.ms" name:"log.remote.copy.lag.ms" type:"long" default:"0" min:"-1"`

	// Only for tiered storage.
	// 계층형 스토리지 전용
	_ noField `onTopic:"remote.copy.lag.bytes" name:"log.remote.copy.lag.bytes" type:"long" default:"-1" min:"-1"`

	// Only for tiered storage.
	// 계층형 스토리지 전용
	_ noField `onTopic:"remote.log.copy.disable" type:"boolean" default:"false"`

	// Only for tiered storage.
	// 계층형 스토리지 전용
	_ noField `onTopic:"remote.log.delete.on.disable" type:"boolean" default:"false"`

	// Only for share groups.
	// 공유 그룹(share group) 전용
	_ noField `onTopic:"errors.deadletterqueue.group.enable" type:"boolean" default:"false"`
}

// IdleSettings holds the topic settings that are accepted and do nothing.
var IdleSettings = topicSettingsOf[idle]("idle_settings.go")

// IdleIn yields each idle setting that a topic or a broker has at other than its default.
// Tools that copy a topic send every default along, which asks for nothing.
func IdleIn(image *metadata.Image) iter.Seq2[metadata.Resource, string] {
	return func(yield func(metadata.Resource, string) bool) {
		for resource, settings := range image.Configs {
			for name, written := range settings {
				setting, isIdle := idleByName[name]
				if isIdle && setting.tidy(written) != setting.Default && !yield(resource, name) {
					return
				}
			}
		}
	}
}

// idleByName has them under both of their names.
var idleByName = func() map[string]Setting {
	settings := map[string]Setting{}
	for _, setting := range IdleSettings {
		settings[setting.OnTopic] = setting.Setting
		if setting.Name != "" {
			settings[setting.Name] = setting.Setting
		}
	}
	return settings
}()
