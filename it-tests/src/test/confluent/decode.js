// Reads [{topic, key, value}] in Base64 from standard input, and prints it decoded.
const { readFileSync } = require('node:fs');
const { AvroDeserializer, SerdeType } = require('@confluentinc/schemaregistry');
const { newClient } = require('./client');

const client = newClient();
const keys = new AvroDeserializer(client, SerdeType.KEY, {});
const values = new AvroDeserializer(client, SerdeType.VALUE, {});

const decode = (deserializer, topic, text) =>
  text === null ? null : deserializer.deserialize(topic, Buffer.from(text, 'base64'));

function bytesAsHex(key, value) {
  return Buffer.isBuffer(this[key]) ? this[key].toString('hex') : value;
}

async function main() {
  const decoded = [];
  for (const { topic, key, value } of JSON.parse(readFileSync(0, 'utf8'))) {
    decoded.push({ key: await decode(keys, topic, key), value: await decode(values, topic, value) });
  }
  console.log(JSON.stringify(decoded, bytesAsHex));
}

main();
