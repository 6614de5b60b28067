// Uses the registry as an application would. A failed assertion ends the process with status 1.
const assert = require('node:assert/strict');
const { AvroDeserializer, AvroSerializer, SerdeType } = require('@confluentinc/schemaregistry');
const { newClient } = require('./client');

const record = (name, ...fields) => ({
  schemaType: 'AVRO',
  schema: JSON.stringify({ type: 'record', name, fields }),
});
const id = { name: 'id', type: 'int' };
const first = record('Order', id);
const second = record('Order', id, { name: 'note', type: 'string', default: '' });
const incompatible = record('Order', { name: 'id', type: 'string' });

const refused = (call, status, errorCode) => assert.rejects(call, { status, errorCode });

async function roundTrip(topic, message, settings) {
  const bytes = await new AvroSerializer(newClient(), SerdeType.VALUE, settings).serialize(topic, message);
  const read = await new AvroDeserializer(newClient(), SerdeType.VALUE, {}).deserialize(topic, bytes);
  assert.deepEqual(JSON.parse(JSON.stringify(read)), message);
}

const checks = {
  async authentication() {
    await refused(newClient('wrong').getAllSubjects(), 401, 401);
  },

  async registration() {
    const subject = 'peer orders/é';
    const firstId = await newClient().register(subject, first, false);
    const secondId = await newClient().register(subject, second, true);
    assert.notEqual(secondId, firstId);
    assert.equal(await newClient().register(subject, first, false), firstId);
    assert.equal(await newClient().getId(subject, first, false), firstId);
    assert.equal(await newClient().getVersion(subject, second, true, false), 2);
    assert.equal((await newClient().getBySubjectAndId(subject, firstId)).schema, first.schema);
    assert.equal((await newClient().getLatestSchemaMetadata(subject)).id, secondId);
    assert.equal((await newClient().getSchemaMetadata(subject, 1, false)).id, firstId);
    assert.ok((await newClient().getAllSubjects()).includes(subject));
    await refused(newClient().getLatestSchemaMetadata('peer-absent'), 404, 40401);
    await refused(newClient().getSchemaMetadata(subject, 9, false), 404, 40402);
    await refused(newClient().register(subject, { schema: '{' }, false), 422, 42201);
  },

  async serializers() {
    await roundTrip('peer-auto', { id: 1, name: 'Chán' }, { autoRegisterSchemas: true });
  },

  async references() {
    await newClient().register('peer-address', record('Address', { name: 'city', type: 'string' }), false);
    const customer = {
      ...record('Customer', id, { name: 'address', type: 'Address' }),
      references: [{ name: 'Address', subject: 'peer-address', version: 1 }],
    };
    await newClient().register('peer-customers-value', customer, false);
    await roundTrip('peer-customers', { id: 1, address: { city: 'Oslo' } }, { useLatestVersion: true });
    await refused(newClient().deleteSubject('peer-address', false), 422, 42206);
  },

  async compatibility() {
    const subject = 'peer-levels';
    await newClient().register(subject, first, false);
    assert.equal(await newClient().getDefaultCompatibility(), 'BACKWARD');
    assert.equal(await newClient().testSubjectCompatibility(subject, second), true);
    assert.equal(await newClient().testCompatibility(subject, 1, incompatible), false);
    await refused(newClient().register(subject, incompatible, false), 409, 409);
    await refused(newClient().getCompatibility(subject), 404, 40408);
    await newClient().updateCompatibility(subject, 'NONE');
    assert.equal(await newClient().getCompatibility(subject), 'NONE');
    await newClient().register(subject, incompatible, false);
    assert.deepEqual(await newClient().getAllVersions(subject), [1, 2]);
  },

  async deletes() {
    const subject = 'peer-deleted';
    await newClient().register(subject, first, false);
    await newClient().register(subject, second, false);
    assert.equal(await newClient().deleteSubjectVersion(subject, 1, false), 1);
    assert.deepEqual(await newClient().getAllVersions(subject), [2]);
    assert.equal((await newClient().getSchemaMetadata(subject, 1, true)).version, 1);
    await refused(newClient().deleteSubject(subject, true), 404, 40405);
    assert.deepEqual(await newClient().deleteSubject(subject, false), [2]);
    assert.deepEqual(await newClient().deleteSubject(subject, true), [1, 2]);
    await refused(newClient().getSchemaMetadata(subject, 1, true), 404, 40401);
  },
};

async function main() {
  for (const [name, check] of Object.entries(checks)) {
    await check();
    console.log(name);
  }
}

main();
