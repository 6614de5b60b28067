package dev.hubcap.cli.pipeline;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.hubcap.cli.config.HttpAccess;
import dev.hubcap.schemas.registry.Certificates;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.cert.Certificate;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.Base64;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;

/** Loads a server's certificate and key. */
final class ServerTls {
  private static final Pattern KEY =
      Pattern.compile("-----BEGIN PRIVATE KEY-----([A-Za-z0-9+/=\\s]+)-----END PRIVATE KEY-----");

  private ServerTls() {}

  static SSLContext load(HttpAccess.Tls files) {
    Certificate[] chain = Certificates.in(files.certFile()).toArray(Certificate[]::new);
    char[] unused = "in memory".toCharArray();
    try {
      KeyStore store = KeyStore.getInstance("PKCS12");
      store.load(null, null);
      store.setKeyEntry("server", key(files.keyFile(), chain[0]), unused, chain);
      KeyManagerFactory keys =
          KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
      keys.init(store, unused);
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(keys.getKeyManagers(), null, null);
      return context;
    } catch (IOException e) {
      throw CommandException.wrongUsage(
          "Cannot read http.tls.key-file, %s. Check that it exists, and its permissions."
              .formatted(files.keyFile()));
    } catch (GeneralSecurityException | IllegalArgumentException e) {
      throw CommandException.wrongUsage(
          "%s is not the key of the first certificate in %s, or that chain is out of order."
              .formatted(files.keyFile(), files.certFile()));
    }
  }

  private static PrivateKey key(Path file, Certificate certificate)
      throws IOException, GeneralSecurityException {
    Matcher pem = KEY.matcher(Files.readString(file, ISO_8859_1));
    if (!pem.find()) {
      throw CommandException.wrongUsage(
          "%s has no unencrypted PKCS #8 key (BEGIN PRIVATE KEY). Convert it with openssl pkcs8 -topk8 -nocrypt."
              .formatted(file));
    }
    return KeyFactory.getInstance(certificate.getPublicKey().getAlgorithm())
        .generatePrivate(new PKCS8EncodedKeySpec(Base64.getMimeDecoder().decode(pem.group(1))));
  }
}
