package dev.hubcap.it.harness;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The SQL that the docs tell users to run, so that tests run the same. */
public final class Manual {
  private Manual() {}

  /** The SQL blocks from a heading up to the next one. */
  public static List<String> sqlUnder(String page, String heading) throws IOException {
    String text = Files.readString(HubcapProcess.home().resolve("docs").resolve(page));
    Matcher section =
        Pattern.compile("(?ms)^#+ " + Pattern.quote(heading) + "$(.*?)(^#|\\z)").matcher(text);
    assertThat(section.find()).as("%s in %s", heading, page).isTrue();
    return Pattern.compile("(?s)```sql\n(.*?)```")
        .matcher(section.group(1))
        .results()
        .map(block -> block.group(1))
        .toList();
  }
}
