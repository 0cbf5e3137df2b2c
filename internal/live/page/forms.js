// The playground's producer and consumers. The fields keep their own values.
import { button, h } from "./dom.js";
import { act } from "./server.js";
import { state, t } from "./state.js";

/** @import {Attributes} from "./dom.js" */

/** @type {(label: string, name: string, attributes: Attributes) => HTMLElement} */
const field = (label, name, attributes) =>
  h("label", {}, h("span", {}, label), h("input", { name, autocomplete: "off", autocapitalize: "off", spellcheck: "false", maxlength: 1000, ...attributes }));

/** @type {(label: string, name: string, choices: string[], first: string) => HTMLElement} */
const choice = (label, name, choices, first) =>
  h("label", {}, h("span", {}, label), h("select", { name }, choices.map((text) => h("option", { selected: text === first }, text))));

const topicField = () => field(t("Topic", "토픽"), "topic", { value: "orders", list: "topic-names", required: true });

/**
 * @param {string} action
 * @param {HTMLFormElement} form
 */
function send(action, form) {
  const fields = Object.fromEntries(new FormData(form));
  void act(action, { ...fields, topic: String(fields.topic).trim(), count: Number(fields.count ?? 0) });
}

/** @type {(action: string) => (event: Event) => void} */
const submit = (action) => (event) => {
  event.preventDefault();
  send(action, /** @type {HTMLFormElement} */ (event.currentTarget));
};

export function producerForm() {
  const names = (state.view.topics ?? []).filter((topic) => !topic.internal).map((topic) => h("option", { value: topic.name }));
  const steady = () => send("steady", /** @type {HTMLFormElement} */ (document.getElementById("producer")));
  return h("form", { id: "producer", onsubmit: submit("produce"), "aria-label": t("Producer", "프로듀서") },
    h("datalist", { id: "topic-names" }, names),
    topicField(),
    field(t("Key", "키"), "key", { placeholder: "null" }),
    field(t("Value", "값"), "value", { placeholder: "record-N" }),
    choice(t("Records", "개수"), "count", ["1", "10", "100"], "10"),
    choice("acks", "acks", ["all", "1", "0"], "all"),
    h("div.buttons", {},
      h("button.primary", {}, t("Produce", "보내기")),
      button(t("Keep producing", "계속 보내기"), steady, { "aria-pressed": Boolean(state.panel?.steady) })));
}

export function consumerForm() {
  return h("form", { onsubmit: submit("add-consumer"), "aria-label": t("Consumer", "컨슈머") },
    topicField(),
    field(t("Group", "그룹"), "group", { value: "billing", required: true }),
    h("div.buttons", {}, h("button.primary", {}, t("Add a consumer", "컨슈머 추가"))));
}
