package dev.hubcap.cli.config;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import org.yaml.snakeyaml.reader.StreamReader;

/** Turns the file's bytes into text with plain line feeds, refusing what it would have to guess. */
final class ConfigText {
  private static final int MAX_BYTES = 1 << 20;

  private ConfigText() {}

  static String read(Path file, Problems problems) {
    String text = decode(bytes(file, problems), problems);
    int line = 1;
    for (int character : text.codePoints().toArray()) {
      if (character == '\n') {
        line++;
      } else if (character == 0) {
        throw problems.fatal(
            line, "not text in UTF-8, or in UTF-16 with a byte-order mark; save the file as UTF-8");
      } else if (!StreamReader.isPrintable(character)) {
        throw problems.fatal(line, "this line has a control character; remove it");
      }
    }
    return text;
  }

  private static byte[] bytes(Path file, Problems problems) {
    if (Files.isDirectory(file)) {
      throw problems.unreadable("this is a directory; name the YAML file itself");
    }
    try (InputStream in = Files.newInputStream(file)) {
      byte[] bytes = in.readNBytes(MAX_BYTES + 1);
      if (bytes.length > MAX_BYTES) {
        throw problems.unreadable("larger than 1 MiB, which is too large for a deployment file");
      }
      return bytes;
    } catch (NoSuchFileException e) {
      throw problems.unreadable("no such file; create it, or name another with -c FILE");
    } catch (AccessDeniedException e) {
      throw problems.unreadable("permission denied; let this user read the file");
    } catch (IOException e) {
      throw problems.unreadable("cannot be read: " + e.getMessage());
    }
  }

  private static String decode(byte[] bytes, Problems problems) {
    int mark = bytes.length < 2 ? 0 : Short.toUnsignedInt(ByteBuffer.wrap(bytes).getShort());
    Charset charset =
        mark == 0xFEFF || mark == 0xFFFE ? StandardCharsets.UTF_16 : StandardCharsets.UTF_8;
    CharBuffer decoded = CharBuffer.allocate(bytes.length);
    boolean invalid = charset.newDecoder().decode(ByteBuffer.wrap(bytes), decoded, true).isError();
    String text = decoded.flip().toString().replace("\r\n", "\n").replace('\r', '\n');
    if (invalid) {
      int line = 1 + (int) text.chars().filter(character -> character == '\n').count();
      throw problems.fatal(line, "not valid " + charset + "; save the file as UTF-8");
    }
    return text.startsWith("\uFEFF") ? text.substring(1) : text;
  }
}
