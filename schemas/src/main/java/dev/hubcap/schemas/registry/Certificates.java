package dev.hubcap.schemas.registry;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.util.ArrayList;
import java.util.List;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509TrustManager;
import org.jspecify.annotations.Nullable;

/** Certificates in PEM files. A file that is unfit gets an {@link IllegalArgumentException}. */
public final class Certificates {
  private Certificates() {}

  public static List<Certificate> in(Path file) {
    try (InputStream bytes = Files.newInputStream(file)) {
      List<Certificate> found =
          List.copyOf(CertificateFactory.getInstance("X.509").generateCertificates(bytes));
      if (found.isEmpty()) {
        throw new CertificateException("It is empty.");
      }
      return found;
    } catch (IOException e) {
      throw new IllegalArgumentException(
          "cannot read " + file + "; check that it exists, and its permissions", e);
    } catch (CertificateException e) {
      throw new IllegalArgumentException(
          "expected only certificates in " + file + ", in PEM (BEGIN CERTIFICATE)", e);
    }
  }

  /** For a client that trusts the file's certificates and the JDK's. */
  public static SSLContext trusting(Path caFile) {
    List<Certificate> trusted = new ArrayList<>(in(caFile));
    try {
      for (TrustManager usual : trustManagers(null)) {
        if (usual instanceof X509TrustManager x509) {
          trusted.addAll(List.of(x509.getAcceptedIssuers()));
        }
      }
      KeyStore store = KeyStore.getInstance("PKCS12");
      store.load(null, null);
      for (Certificate certificate : trusted) {
        store.setCertificateEntry(String.valueOf(store.size()), certificate);
      }
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(null, trustManagers(store), null);
      return context;
    } catch (GeneralSecurityException | IOException e) {
      throw new IllegalArgumentException("cannot trust " + caFile + ": " + e.getMessage(), e);
    }
  }

  private static TrustManager[] trustManagers(@Nullable KeyStore store)
      throws GeneralSecurityException {
    TrustManagerFactory factory =
        TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
    factory.init(store);
    return factory.getTrustManagers();
  }
}
