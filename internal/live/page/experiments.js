// The guided experiments. Each presses the page's own buttons, on the topic that is always there.
import { state, t } from "./state.js";

/**
 * @typedef {[name: string, details: Record<string, unknown>]} Action
 * @typedef {{label: string, actions: Action[], watch: string}} Step
 * @typedef {{title: string, chapter: number, replicated: boolean, subject: string, question: string, choices: string[], right: number,
 *   steps: Step[], answer: string}} Experiment
 */

const topic = "orders";

/** @type {(acks: string, value?: string) => Action} */
const produce = (acks, value = "") => ["produce", { topic, acks, value, count: 3 }];

/** The brokers of orders-0, as long as it has three that are well. */
export function cast() {
  const partition = state.view.topics?.find(({ name }) => name === topic)?.partitions.find(({ index }) => index === 0);
  const disturbed = [state.panel?.cut, state.panel?.slow, state.panel?.frozen].some(Boolean);
  if (!partition || (partition.isr?.length ?? 0) < 3 || partition.replicas.some(({ stale }) => stale) || disturbed) return undefined;
  return { leader: partition.leader, follower: partition.isr?.find((id) => id !== partition.leader) ?? 0 };
}

/**
 * @param {{leader: number, follower: number}} brokers
 * @returns {Experiment[]}
 */
export function experiments({ leader, follower }) {
  return [{
    title: t("Four consumers, three partitions", "컨슈머 넷, 파티션 셋"), chapter: 7, replicated: false, subject: "group four",
    question: t("A group of four consumers reads orders, which has three partitions. What does the fourth get?",
      "파티션이 3개인 orders 토픽을 컨슈머 4개가 한 그룹으로 읽습니다. 네 번째 컨슈머는 무엇을 받을까요?"),
    choices: [t("A quarter of the records", "레코드의 4분의 1"), t("A copy of one partition", "파티션 하나의 사본"), t("Nothing", "아무것도 받지 못함")], right: 2,
    steps: [{
      label: t("Start four consumers", "컨슈머 4개 시작"), actions: Array(4).fill(["add-consumer", { topic, group: "four" }]),
      watch: t("Under Consumer groups, the group “four” rebalances. Wait for Stable, and read each member's partitions.",
        "컨슈머 그룹에서 “four” 그룹이 리밸런싱합니다. Stable이 되면 멤버별 파티션을 확인하세요."),
    }, {
      label: t("Send three records", "레코드 3개 보내기"), actions: [produce("all")],
      watch: t("Each partition's commit moves on, and each has one owner.", "파티션마다 커밋이 올라갑니다. 담당 컨슈머는 하나씩입니다."),
    }],
    answer: t("Nothing. A partition has one reader in a group, so the fourth is a spare. Stop one of the others to see it take over.",
      "아무것도 받지 못합니다. 그룹 안에서 파티션 하나는 컨슈머 하나만 읽으므로 네 번째는 예비입니다. 다른 컨슈머를 종료하면 이어받습니다."),
  }, {
    title: t("Kill a leader", "리더 강제 종료"), chapter: 12, replicated: true, subject: "partition orders-0",
    question: t(`Broker ${leader} leads orders-0. You kill it. When does the partition get a new leader?`,
      `${leader}번 브로커가 orders-0의 리더입니다. 강제 종료하면 새 리더는 언제 선출될까요?`),
    choices: [t("At once", "즉시"), t("After about ten seconds", "10초쯤 뒤"), t("When the broker is back", "브로커가 돌아온 뒤")], right: 1,
    steps: [{
      label: t(`Kill broker ${leader}`, `브로커 ${leader} 강제 종료`), actions: [["kill", { node: leader }]],
      watch: t("The countdown under the timeline, and the leader of partition 0.", "타임라인 아래의 카운트다운과 파티션 0의 리더를 보세요."),
    }, {
      label: t("Start it again", "다시 시작"), actions: [["start", { node: leader }]],
      watch: t("It returns as a follower, and joins the ISR once it has caught up.", "팔로워로 돌아와, 따라잡은 뒤에 ISR에 들어갑니다."),
    }],
    answer: t("After about ten seconds. A killed broker tells nobody, so the controller waits out broker.session.timeout.ms, which is 9 seconds.",
      "10초쯤 뒤입니다. 강제 종료된 브로커는 아무에게도 알리지 못하므로 컨트롤러는 broker.session.timeout.ms(9초)가 지날 때까지 기다립니다."),
  }, {
    title: t("One slow follower", "느린 팔로워 하나"), chapter: 12, replicated: true, subject: "partition orders-0",
    question: t("There are three replicas, and min.insync.replicas is 2. One follower is slow. Does acks=all wait for it?",
      "레플리카는 3개이고 min.insync.replicas는 2입니다. 팔로워 하나가 느려지면 acks=all은 그 팔로워를 기다릴까요?"),
    choices: [t("No: two copies are enough", "아니요, 둘이면 충분함"), t("Yes", "예, 기다림")], right: 1,
    steps: [{
      label: t(`Slow broker ${follower}, and send with acks=all`, `브로커 ${follower} 감속 후 acks=all로 보내기`),
      actions: [["slow", { node: follower }], produce("all")],
      watch: t("The leader's LEO runs ahead of its HW. The timeline says how long the acknowledgement took.",
        "리더의 LEO가 HW보다 앞서갑니다. 성공 응답까지 걸린 시간은 타임라인에 나옵니다."),
    }, {
      label: t("Send with acks=1", "acks=1로 보내기"), actions: [produce("1")], watch: t("Compare the two times.", "두 시간을 비교하세요."),
    }, {
      label: t("Full speed again", "속도 되돌리기"), actions: [["full-speed", { node: follower }]], watch: "",
    }],
    answer: t("Yes. acks=all waits for every member of the ISR. min.insync.replicas is only the size below which a write is refused.",
      "기다립니다. acks=all은 ISR의 모든 멤버를 기다립니다. min.insync.replicas는 ISR이 그보다 작을 때 쓰기를 거부하는 기준일 뿐입니다."),
  }, {
    title: t("Acknowledged, and lost", "성공 응답을 받고도 유실"), chapter: 13, replicated: true, subject: "partition orders-0",
    question: t(`Broker ${leader} leads orders-0, and is cut off from the other nodes. What becomes of a record that you send it with acks=1?`,
      `orders-0의 리더인 ${leader}번 브로커가 다른 노드와 단절됩니다. 이때 acks=1로 보낸 레코드는 어떻게 될까요?`),
    choices: [t("It is refused", "거부됨"), t("It is acknowledged, and copied later", "성공 응답 후 나중에 복제됨"), t("It is acknowledged, and lost", "성공 응답 후 유실됨")], right: 2,
    steps: [{
      label: t(`Cut broker ${leader} off, and send`, `브로커 ${leader} 단절 후 보내기`), actions: [["cut", { node: leader }], produce("1", "doomed")],
      watch: t("The acknowledgement, and one LEO that is ahead of the others. Then wait until partition 0 has a new leader.",
        "성공 응답이 오고 한 브로커의 LEO만 앞서갑니다. 파티션 0에 새 리더가 선출될 때까지 기다리세요."),
    }, {
      label: t("Reconnect it", "다시 연결"), actions: [["reconnect", { node: leader }]],
      watch: t("Its LEO goes back, and the timeline says log-truncated.", "LEO가 되돌아가고 타임라인에 log-truncated가 나옵니다."),
    }],
    answer: t("It is acknowledged, and lost. The old leader did not know that it was being replaced. On its return it cuts what the new leader lacks.",
      "성공 응답을 받고도 유실됩니다. 이전 리더는 자신이 교체되는 중인 줄 몰랐고, 돌아와서는 새 리더에 없는 레코드를 잘라냅니다."),
  }];
}
