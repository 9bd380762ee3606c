from vlm_conform.runner.attempt import Bench
from vlm_conform.runner.conclusion import Conclusion


def read_eye_chart(bench: Bench) -> Conclusion:
    raise NotImplementedError


def count_image_tokens(bench: Bench) -> Conclusion:
    raise NotImplementedError
