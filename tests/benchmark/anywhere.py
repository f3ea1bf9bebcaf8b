"""Keys typed at random places of many plugins, since chosen places miss what is slow."""

import random
import re
import time
from statistics import quantiles

from .client import Client
from .editing import KEY_SECONDS, OURS, STATIC

PLACES = 6
TYPED = "xyz"


def keys(tree):
    """The buffers are never saved, and nothing is run."""
    roots = sorted({manifest.parent for manifest in tree.rglob("plugin.yaml")})
    times = sorted(elapsed for root in roots for elapsed in type_in(root))
    cuts = quantiles(times, n=100)
    yield "Key to diagnostics, ms", "Keys", "Median", "90th percentile", "95th", "99th", "Worst"
    figures = (cuts[49], cuts[89], cuts[94], cuts[98], times[-1])
    yield f"{len(roots)} plugins", f"{len(times):,}", *(f"{figure:.1f}" for figure in figures)


def type_in(root):
    """Lengthen words, each as likely as any other in the plugin's Python outside its tests."""
    paths = [path for path in sorted(root.rglob("*.py")) if "test" not in str(path.relative_to(root))]
    texts = {path: path.read_text(errors="replace") for path in paths}
    words = [(path, word.end()) for path, text in texts.items() for word in re.finditer(r"\w{9,}", text)]
    with Client(OURS, root, STATIC) as client:
        for path, end in random.Random(root.name).sample(words, min(PLACES, len(words))):
            client.write(path, texts[path])
            client.until_published(path)
            for length in range(1, len(TYPED) + 1):
                time.sleep(KEY_SECONDS)
                client.write(path, texts[path][:end] + TYPED[:length] + texts[path][end:])
                yield client.until_published(path)
            client.write(path, texts[path])
