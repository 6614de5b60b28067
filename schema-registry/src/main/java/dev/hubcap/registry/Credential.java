package dev.hubcap.registry;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.util.HexFormat;
import java.util.UUID;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/** The secret that instances share. They prove that they have it, and never send it. */
final class Credential {
  private static final String ALGORITHM = "HmacSHA256";

  private final SecretKeySpec key;

  Credential(String secret) {
    key = new SecretKeySpec(secret.getBytes(UTF_8), ALGORITHM);
  }

  /** One that no other instance has. */
  static Credential unshared() {
    return new Credential(UUID.randomUUID().toString());
  }

  Instance introduce(int id, String url) {
    String incarnation = UUID.randomUUID().toString();
    return new Instance(id, url, incarnation, proof(id, url, incarnation));
  }

  boolean isHeldBy(Instance other) {
    return same(other.proof(), proof(other.id(), other.url(), other.incarnation()));
  }

  /** Good for this request, and for one life of its receiver. */
  String signature(String receiver, String method, String target, byte[] body) {
    return digest(String.join("\n", "request", receiver, method, target, ""), body);
  }

  /** Takes a time that does not tell how much of the offer is right. */
  static boolean same(String offered, String expected) {
    return MessageDigest.isEqual(offered.getBytes(UTF_8), expected.getBytes(UTF_8));
  }

  private String proof(int id, String url, String incarnation) {
    return digest(String.join("\n", "instance", String.valueOf(id), url, incarnation), new byte[0]);
  }

  private String digest(String head, byte[] body) {
    try {
      Mac mac = Mac.getInstance(ALGORITHM);
      mac.init(key);
      mac.update(head.getBytes(UTF_8));
      return HexFormat.of().formatHex(mac.doFinal(body));
    } catch (GeneralSecurityException e) {
      throw new AssertionError("Every JDK has " + ALGORITHM, e);
    }
  }
}
