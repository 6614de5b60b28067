package dev.hubcap.cli.verify;

import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.NoSuchElementException;
import java.util.function.Consumer;

/**
 * A list on disk: filled once, and then read by any number of threads. It goes block by block and
 * keeps no file open, since there may be one for each table of each node.
 */
final class Spool<T> implements Iterable<T> {
  private static final int BLOCK_BYTES = 64 * 1024;

  private final Path file;
  private final SpoolFormat<T> format;
  private long size;

  Spool(Path file, SpoolFormat<T> format) {
    this.file = file;
    this.format = format;
  }

  /** Takes what the producer gives to its argument. */
  Spool<T> fill(Consumer<Consumer<T>> producer) {
    ByteArrayOutputStream block = new ByteArrayOutputStream();
    DataOutputStream out = new DataOutputStream(block);
    producer.accept(
        item -> {
          try {
            format.write(item, out);
          } catch (IOException e) {
            throw Spools.failure(e);
          }
          size++;
          if (block.size() >= BLOCK_BYTES) {
            append(block);
          }
        });
    if (block.size() > 0) {
      append(block);
    }
    return this;
  }

  long size() {
    return size;
  }

  void discard() {
    try {
      Files.deleteIfExists(file);
    } catch (IOException e) {
      throw Spools.failure(e);
    }
  }

  private void append(ByteArrayOutputStream block) {
    try (OutputStream out = Files.newOutputStream(file, CREATE, APPEND)) {
      new DataOutputStream(out).writeInt(block.size());
      block.writeTo(out);
      block.reset();
    } catch (IOException e) {
      throw Spools.failure(e);
    }
  }

  @Override
  public Iterator<T> iterator() {
    return new Reading();
  }

  private final class Reading implements Iterator<T> {
    private DataInputStream block = new DataInputStream(new ByteArrayInputStream(new byte[0]));
    private long position;
    private long given;

    @Override
    public boolean hasNext() {
      return given < size;
    }

    @Override
    public T next() {
      if (!hasNext()) {
        throw new NoSuchElementException();
      }
      try {
        if (block.available() == 0) {
          readBlock();
        }
        given++;
        return format.read(block);
      } catch (IOException e) {
        throw Spools.failure(e);
      }
    }

    private void readBlock() throws IOException {
      try (RandomAccessFile in = new RandomAccessFile(file.toFile(), "r")) {
        in.seek(position);
        byte[] bytes = new byte[in.readInt()];
        in.readFully(bytes);
        position = in.getFilePointer();
        block = new DataInputStream(new ByteArrayInputStream(bytes));
      }
    }
  }
}
