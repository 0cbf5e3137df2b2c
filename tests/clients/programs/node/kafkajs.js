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
    const producer = await transactionalProducer(transactionalId);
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

  async copy(groupId, to) {
    const stopping = once(process, "SIGTERM");
    const producer = await transactionalProducer(groupId);
    const consumer = kafka.consumer({ groupId });
    await consumer.connect();
    await consumer.subscribe({ topic, fromBeginning: true });
    await consumer.run({
      autoCommit: false,
      async eachBatch({ batch: { partition, messages } }) {
        const offset = String(Number(messages[messages.length - 1].offset) + 1);
        const transaction = await producer.transaction();
        await transaction.send({ topic: to, messages: messages.map(({ key, value }) => ({ key, value })) });
        await transaction.sendOffsets({ consumerGroupId: groupId, topics: [{ topic, partitions: [{ partition, offset }] }] });
        await transaction.commit();
      },
    });
    await stopping;
    await consumer.disconnect();
    await producer.disconnect();
  },
};

/** @param {string} transactionalId */
async function transactionalProducer(transactionalId) {
  // KafkaJS's manual asks for the last two in a transactional producer.
  const producer = kafka.producer({ transactionalId, idempotent: true, maxInFlightRequests: 1 });
  await producer.connect();
  return producer;
}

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
