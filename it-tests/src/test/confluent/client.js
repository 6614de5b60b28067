const { SchemaRegistryClient } = require('@confluentinc/schemaregistry');

/** A new client each time, so that its caches cannot answer for the server. */
exports.newClient = (password = process.env.REGISTRY_TOKEN) =>
  new SchemaRegistryClient({
    baseURLs: [process.env.REGISTRY_URL],
    basicAuthCredentials: { credentialsSource: 'USER_INFO', userInfo: `peer:${password}` },
    createAxiosDefaults: { proxy: false },
  });
