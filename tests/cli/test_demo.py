def test_the_demo_trains_scores_and_says_what_to_try(run, tmp_path):
    status, out, _ = run("demo", "-o", tmp_path, "--minutes", 0.15)
    assert status == 0
    assert "BLEU" in out
    assert out.splitlines()[-1].endswith(f"translate {tmp_path / 'en-fr'}")
    train, test = (set((tmp_path / f"{n}.en").read_bytes().splitlines()) for n in ("train", "test"))
    assert len(train) > 2_000
    assert not train & test


def test_the_demo_overwrites_nothing(run, tmp_path):
    (tmp_path / "train.en").write_text("mine")
    assert "train.en is in the way" in run("demo", "-o", tmp_path)[2]
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
