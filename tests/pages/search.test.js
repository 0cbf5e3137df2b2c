// The book's search: what comes first, and where it leads.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { launch, open, search, serve } from "./harness.js";

const browser = await launch();
const book = await serve(["book", "--listen", "0"]);
after(async () => {
  await browser.close();
  assert.equal(await book.stop(), 0);
});

/** A term in English and in Korean, and the chapter that must come first. @type {[string, string, number][]} */
const terms = [
  ["page cache", "페이지 캐시", 0],
  ["partition", "파티션이란", 0],
  ["ordering", "순서 보장", 2],
  ["idempotence", "멱등성", 2],
  ["listeners", "리스너", 3],
  ["purgatory", "퍼가토리", 4],
  ["compaction", "컴팩션", 5],
  ["retention", "보존 기간", 5],
  ["quotas", "쿼터", 6],
  ["rebalancing", "리밸런싱", 7],
  ["consumer groups", "컨슈머그룹", 7],
  ["poll", "poll", 8],
  ["lag", "lag", 9],
  ["consumer lag", "컨슈머 랙", 9],
  ["at least once", "at-least-once", 9],
  ["offset reset", "오프셋 초기화", 10],
  ["bootstrap", "부트스트랩", 11],
  ["ISR", "isr", 12],
  ["high watermark", "하이워터마크", 12],
  ["acks", "acks=all", 13],
  ["data loss", "메세지 유실", 13],
  ["leader epoch", "리더 에폭", 13],
  ["rack", "랙", 14],
  ["KRaft", "쿼럼", 15],
  ["ZooKeeper", "주키퍼", 16],
  ["zero copy", "제로 카피", 17],
];

/** What somebody pastes, and a message of the problem that must come first. */
const errors = [
  ["LEADER_NOT_AVAILABLE", "its ISR is empty"],
  ["NotEnoughReplicasException", "NOT_ENOUGH_REPLICAS"],
  ["not_leader_or_follower", "NotLeaderOrFollowerException"],
  ["CommitFailedException", "consumer poll timeout has expired"],
  ["OFFSET_OUT_OF_RANGE", "OffsetOutOfRangeException"],
  ["org.apache.kafka.common.errors.RecordTooLargeException", "MESSAGE_TOO_LARGE"],
  ["{orders=UNKNOWN_TOPIC_OR_PARTITION}", "UnknownTopicOrPartitionException"],
  ["TimeoutException: Topic orders not present in metadata after 60000 ms.", "UNKNOWN_TOPIC_OR_PARTITION"],
  ["TimeoutException: Expiring 3 record(s) for orders-0:120001 ms has passed since batch creation", "REQUEST_TIMED_OUT"],
  ["WARN [Producer clientId=p] Connection to node -1 (localhost/127.0.0.1:9092) could not be established. Node may not be available.", "Error connecting to node"],
  ["Shrinking ISR from 1,2,3 to 1,2", "should leave the ISR of"],
  ["org.apache.kafka.common.errors.TopicExistsException: Topic 'orders' already exists.", "TOPIC_ALREADY_EXISTS"],
  ["PREFERRED_LEADER_NOT_AVAILABLE", "ELECTION_NOT_NEEDED"],
  ["poll timeout has expired", "CommitFailedException"],
];

for (const [column, language] of ["en", "ko"].entries()) {
  test(`the first result for each term and error, in ${language}`, async (t) => {
    const page = await open(t, browser, `${book.url}${language}/docs/problems.html`);
    /** @param {string} query */
    const first = async (query) => (await search(page, query))[0] ?? "nothing";
    const wrong = [];
    for (const row of terms) {
      const title = await first(String(row[column]));
      if (!title.startsWith(`${row[2]}. `)) wrong.push(`${row[column]} finds ${title}`);
    }
    for (const [query, message] of errors) {
      const problem = await page.locator(`h3:has(+ .block:has-text("${message}"))`).textContent();
      const title = await first(query);
      if (title !== problem) wrong.push(`${query} finds ${title}`);
    }
    for (const name of ["min.insync.replicas", "linger.ms", "max.poll.interval.ms"]) {
      const title = await first(name);
      if (title !== name) wrong.push(`${name} finds ${title}`);
    }
    assert.deepEqual(wrong, []);
  });
}

test("a word is not found inside another, nor lag in a rack", async (t) => {
  const page = await open(t, browser, `${book.url}ko/index.html`);
  assert(!(await search(page, "lag")).includes("14. 랙"));
  await page.goto(`${book.url}en/index.html`);
  assert(!(await search(page, "acks")).includes("14. Racks"));
});

test("a result lands on its marked words with the answer unfolded, and Back keeps the query", async (t) => {
  const page = await open(t, browser, `${book.url}en/12-replication.html`);
  const answer = (await page.locator("details p").last().textContent()) ?? "";
  const query = /(?:[a-z]+ ){4}[a-z]+/i.exec(answer)?.[0] ?? assert.fail(`no five plain words in ${answer}`);
  await page.goto(`${book.url}en/index.html`);
  await search(page, query);
  await page.locator('#results a[href*="12-replication"]').first().click();
  await page.waitForFunction((wanted) => {
    const mark = [...document.querySelectorAll("details[open] mark")].find((found) => found.textContent === wanted);
    const box = mark?.getClientRects()[0];
    return box && document.elementFromPoint(box.left + 2, box.top + 5) === mark;
  }, query);

  // The page may be gone before it has answered.
  await page.evaluate(() => history.back()).catch((error) => assert.match(String(error), /context was destroyed/));
  // Firefox brings the page back from its cache, and a locator would wait for a load that never comes.
  const typed = await page.waitForFunction(() =>
    document.querySelector('dialog[open] #results a[href*="12-replication"]') && document.querySelector("input")?.value);
  assert.equal(await typed.jsonValue(), query);
});

test("search understands Korean as it is typed", async (t) => {
  const page = await open(t, browser, book.url, { locale: "ko-KR" });
  await page.waitForURL("**/ko/index.html");
  const same = [
    ["스레드", "쓰레드", "쓰레드가", "thread", "스레드".normalize("NFD"), " 스레드ㄱ"],
    ["메시지", "메세지", "메세지를"],
    ["리밸런싱", "리벨런싱", "리밸런스란?"],
    ["컨슈머그룹", "콘슈머그룹은"],
    ["하이워터마크", "하이워터마크가"],
    ["min.insync.replicas", "MIN.INSYNC.REPLICAS=2", "`min.insync.replicas`"],
  ];
  for (const [standard, ...variants] of same) {
    const expected = await search(page, standard);
    assert.notEqual(expected.length, 0, standard);
    for (const variant of variants) assert.deepEqual(await search(page, variant), expected, variant);
  }
  assert.equal((await search(page, "컨슈머그룹"))[0], "7. 컨슈머 그룹");
  assert.equal((await search(page, "스프링 부트"))[0], "Spring Boot");
  assert.equal((await search(page, "메세지 유실"))[0], "13. 데이터 유실");
  assert.equal((await search(page, "min.insync.replicas"))[0], "min.insync.replicas");
  assert.equal((await search(page, "advanceHighWatermark"))[0], "replication.replica.advanceHighWatermark");
  for (const nothing of ["떡볶이", "<b>zq</b>", "zq[*\\"]) assert.deepEqual(await search(page, nothing), []);

  await search(page, "쓰레드");
  assert.equal(await page.locator("#results mark").first().textContent(), "스레드");
  await page.keyboard.press("Enter");
  await page.waitForURL(/ko\/04-threads\.html/);
});
