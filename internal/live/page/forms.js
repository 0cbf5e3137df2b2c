// The playground's producer and consumers. The fields keep their own values.
import { button, h } from "./dom.js";
import { act } from "./server.js";
import { change, state, t } from "./state.js";

/** @import {Attributes} from "./dom.js" */
/** @import {Stream} from "./types.js" */

/** @type {(label: string, name: string, attributes: Attributes) => HTMLElement} */
const field = (label, name, attributes) =>
  h("label", {}, h("span", {}, label), h("input", { name, autocomplete: "off", autocapitalize: "off", spellcheck: "false", maxlength: 1000, ...attributes }));

/** @type {(label: string, name: string, choices: string[], first: string) => HTMLElement} */
const choice = (label, name, choices, first) =>
  h("label", {}, h("span", {}, label), h("select", { name }, choices.map((text) => h("option", { selected: text === first }, text))));

const topicField = (value = "orders") => field(t("Topic", "토픽"), "topic", { value, list: "topic-names", required: true });

/**
 * @param {string} action
 * @param {HTMLFormElement} form
 */
function send(action, form) {
  const fields = Object.fromEntries(new FormData(form));
  const numbers = Object.fromEntries(["count", "partitions", "replicas"].map((name) => [name, Number(fields[name] ?? 0)]));
  return act(action, { ...fields, ...numbers, topic: String(fields.topic).trim() });
}

/** @type {(action: string) => (event: Event) => void} */
const submit = (action) => (event) => {
  event.preventDefault();
  void send(action, /** @type {HTMLFormElement} */ (event.currentTarget));
};

/** Until the reader types, the fields have the settings of the last stream that this page saw run. @type {Stream | undefined} */
let settings;

export function producerForm() {
  const stream = state.panel?.stream;
  if (stream?.running) settings = stream;
  const names = (state.view.topics ?? []).filter((topic) => !topic.internal).map((topic) => h("option", { value: topic.name }));
  const start = () => void send("start-stream", /** @type {HTMLFormElement} */ (document.getElementById("producer")));
  return h("form", { id: "producer", onsubmit: submit("produce"), "aria-label": t("Producer", "프로듀서") },
    h("datalist", { id: "topic-names" }, names),
    topicField(settings?.topic),
    field(t("Key", "키"), "key", { placeholder: "null", value: settings?.key }),
    field(t("Value", "값"), "value", { placeholder: "record-N", value: settings?.value }),
    choice(t("Records", "개수"), "count", ["1", "10", "100"], "10"),
    choice("acks", "acks", ["all", "1", "0"], settings?.acks ?? "all"),
    h("div.buttons", {},
      h("button.primary", {}, t("Produce", "보내기")),
      stream?.running
        ? button(t("Stop producing", "보내기 중지"), () => void act("stop-stream", {}), { "aria-pressed": true })
        : button(t("Keep producing", "계속 보내기"), start)),
    settings && stream && streamStatus(stream));
}

/** @param {Stream} stream */
function streamStatus({ running, topic, key, acks, sent, acknowledged, failed }) {
  const runsWith = [topic, `acks=${acks}`, key && t(`key ${key}`, `키 ${key}`)].filter(Boolean).join(", ");
  const counts = [
    t(`${sent} sent`, `전송 ${sent}`),
    acks !== "0" && t(`${acknowledged} acknowledged`, `성공 응답 ${acknowledged}`),
    failed > 0 && t(`${failed} given up`, `포기 ${failed}`),
  ];
  const doing = running ? t("Producing to", "연속 전송 중:") : t("Produced to", "연속 전송 끝남:");
  return h("p.stream.facts", {}, `${doing} ${runsWith} · ${counts.filter(Boolean).join(", ")}`);
}

export function topicForm() {
  const brokers = (state.view.nodes ?? []).filter((node) => node.broker).length;
  const onsubmit = async (/** @type {Event} */ event) => {
    event.preventDefault();
    change({ creating: !(await send("create-topic", /** @type {HTMLFormElement} */ (event.currentTarget))) });
  };
  return h("form.creation", { onsubmit, "aria-label": t("New topic", "새 토픽") },
    field(t("Name", "이름"), "topic", { required: true }),
    field(t("Partitions", "파티션"), "partitions", { type: "number", value: 3, min: 1, required: true }),
    field(t("Replicas", "복제 팩터"), "replicas", { type: "number", value: Math.min(3, brokers), min: 1, required: true }),
    h("div.buttons", {}, h("button.primary", {}, t("Create", "만들기"))));
}

export function consumerForm() {
  return h("form", { onsubmit: submit("add-consumer"), "aria-label": t("Consumer", "컨슈머") },
    topicField(),
    field(t("Group", "그룹"), "group", { value: "billing", required: true }),
    h("div.buttons", {}, h("button.primary", {}, t("Add a consumer", "컨슈머 추가"))));
}
