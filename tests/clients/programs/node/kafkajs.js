// The test program for KafkaJS. Its arguments are described in tests/clients.
import { once } from "node:events";
import { createInterface } from "node:readline";
import kafkajs from "kafkajs";

const [verb, brokers, topic, ...rest] = process.argv.slice(2);
const kafka = new kafkajs.Kafka({
  brokers: brokers.split(","),
  // Its log would go to standard output, among the records.
  logCreator: () => (entry) => console.error(JSON.stringify(entry.log)),
});

/** @type {Record<string, (...rest: string[]) => Promise<void>>} */
const verbs = {
  async create(replicas) {
    const admin = kafka.admin();
    await admin.connect();
    await admin.createTopics({ topics: [{ topic, numPartitions: 3, replicationFactor: Number(replicas) }] });
    await admin.disconnect();
  },

  async produce(codec) {
    const compression = codec === "gzip" ? kafkajs.CompressionTypes.GZIP : kafkajs.CompressionTypes.None;
    const producer = kafka.producer();
    await producer.connect();
    for await (const line of createInterface({ input: process.stdin })) {
      const [key, value] = line.split(" ");
      await insist(() => producer.send({ topic, compression, messages: [{ key, value }] }));
    }
    await producer.disconnect();
  },

  async consume(groupId, isolation) {
    const stopping = once(process, "SIGTERM");
    const consumer = kafka.consumer({ groupId, readUncommitted: isolation === "read_uncommitted" });
    await consumer.connect();
    await consumer.subscribe({ topic, fromBeginning: true });
    await consumer.run({
      eachMessage: async ({ partition, message }) => console.log(`${partition} ${message.offset} ${message.key} ${message.value}`),
    });
    await stopping;
    await consumer.disconnect();
  },

  async transact(transactionalId) {
    // KafkaJS's manual asks for the last two in a transactional producer.
    const producer = kafka.producer({ transactionalId, idempotent: true, maxInFlightRequests: 1 });
    await producer.connect();
    /** @type {import("kafkajs").Transaction | undefined} */
    let transaction;
    for await (const line of createInterface({ input: process.stdin })) {
      const [key, value] = line.split(" ");
      if (line === "begin") transaction = await producer.transaction();
      else if (!transaction) throw new Error("no transaction has begun");
      else if (line === "commit" || line === "abort") await transaction[line]();
      else await transaction.send({ topic, messages: [{ key, value }] });
      if (value === undefined) console.log(line);
    }
    await producer.disconnect();
  },
};

/**
 * The application's own retry: KafkaJS may give up before a cluster has noticed a dead broker.
 * @param {() => Promise<unknown>} attempt
 * @returns {Promise<unknown>}
 */
async function insist(attempt, left = 5) {
  try {
    return await attempt();
  } catch (error) {
    if (left === 0) throw error;
    console.error(`trying again: ${error}`);
    return insist(attempt, left - 1);
  }
}

await verbs[verb](...rest);
